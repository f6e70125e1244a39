import pytest

from search.parsers.formats import parse
from tests.search.parsers.builders import read, texts

PAGE = """---
title: Install
---
import Tabs from '@theme/Tabs';
import Fees from './_fees.mdx';

export const days = 25;

{/* 99 is a secret */}

<Tabs groupId="os" values={[{label: 'a', value: 1}]}>
  <TabItem value="mac" label="macOS">
    Use **brew** within {days} days.

    ```sh
    brew install <name>
    ```
  </TabItem>
  <TabItem
    value="win"
    label="Windows">
    Use winget.
  </TabItem>
</Tabs>

<Warning>Back up first.</Warning>
"""


def test_components_read_as_their_wording_and_code_is_left_out():
    assert read("a.mdx", PAGE) == [
        ("text", "macOS:"),
        ("text", "Use brew within 25 days."),
        ("code", "brew install <name>"),
        ("text", "Windows:"),
        ("text", "Use winget."),
        ("text", "Warning: Back up first."),
    ]


def test_the_title_is_read_and_a_partial_is_listed():
    parsed = parse("a.mdx", PAGE.encode())
    assert (parsed.title, parsed.unread[0].values) == ("Install", {"names": "./_fees.mdx"})


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("import duties are paid by the buyer.", "import duties are paid by the buyer."),
        ("Pay {price * 2} or {'{'} for <source>.", "Pay {price * 2} or {'{'} for <source>."),
        ("Shown <span style={{display: 'none'}}>99</span>", "Shown"),
        ('<Card title="Leave" href="/leave" />', "Leave"),
        ("# Leave {/* #leave */}", "Leave"),
    ],
)
def test_prose_and_jsx_are_told_apart(text, shown):
    assert texts("a.mdx", text) == [shown]
