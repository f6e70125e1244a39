import pytest
from hypothesis import given
from hypothesis import strategies as st

from search.connectors.robots_tags import directives

BOTH = {"noindex", "nofollow"}


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["NoIndex,nofollow"], BOTH),
        (["noindex nofollow"], BOTH),
        (["none"], BOTH),
        (["*: noindex"], {"noindex"}),
        (["googlebot: none"], set()),
        (["nofollow, bingbot:noindex"], {"nofollow"}),
        (["BadBot: noindex, nofollow, whetstone: nofollow"], {"nofollow"}),
        (["googlebot: nofollow", "noindex"], {"noindex"}),
        (["max-image-preview: none"], set()),
        (["max-snippet: 20, noindex"], {"noindex"}),
        (["max-snippet:-1 noindex"], {"noindex"}),
        (["googlebot: max-snippet: 20, noindex"], set()),
        (["unavailable_after: Friday, 25-Jun-10 15:00:00 GMT, noindex"], {"noindex"}),
    ],
)
def test_whom_a_directive_is_for(values, expected):
    assert directives(*values) & BOTH == expected


@given(st.text(), st.lists(st.sampled_from(["noindex", "nofollow", "none", "max-snippet: 0"])))
def test_a_header_for_another_crawler_changes_nothing(value, rules):
    other = f"otherbot: {', '.join(rules)}"
    assert directives(other, value) == directives(value, other) == directives(value)
