import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from search.parsers.formats import parse
from tests.search.parsers.builders import read, texts

BODY = """# Offices

The **café** is [open](https://example.com)[^1] ![photo](a.png) and
takes List<String> or `a*b`.

- One

| City | Staff |
|---|---|
| Oslo | 55 |

```python
# no heading
  x = 1
```

[^1]: Weekdays
"""


def test_markup_is_removed():
    assert read("a.md", BODY) == [
        ("heading", "Offices"),
        ("text", "The café is open and takes List<String> or a*b."),
        ("item", "One"),
        ("row", "City: Oslo; Staff: 55"),
        ("code", "# no heading\n  x = 1"),
        ("text", "Weekdays"),
    ]


@pytest.mark.parametrize(
    "front", ["---\ntitle: Guide\ndate: 2024-02-03\n---\n", '+++\ntitle = "Guide"\ndate = 2024-02-03\n+++\n']
)
def test_front_matter(front):
    parsed = parse("a.md", (front + BODY).encode())
    assert (parsed.title, parsed.date, parsed.blocks[0].text) == ("Guide", datetime.date(2024, 2, 3), "Offices")


def test_text_between_rules_is_no_front_matter():
    assert texts("a.md", "---\n\nHello there.\n\n---\n") == ["Hello there."]


def test_wrapped_chinese_gains_no_space():
    assert texts("a.md", "显存占用\n很大，动态变化。") == ["显存占用很大，动态变化。"]


TAGS = ["script", "style", "source", "table", "title", "textarea", "select", "template", "s", "a", "your-name", "Path"]


@pytest.mark.parametrize("tag", TAGS)
@pytest.mark.parametrize("sentence", ["Put the <{}> tag last.", "<{}> goes last.", "把<{}>放在最后。"])
def test_a_word_in_angle_brackets_is_text(tag, sentence):
    sentence = sentence.format(tag)
    assert texts("a.md", f"{sentence}\n\n## Saving\n\nOften.") == [sentence, "Saving", "Often."]


@given(st.lists(st.sampled_from([f"<{end}{tag}>" for tag in TAGS for end in ("", "/")]), min_size=1, max_size=6))
def test_tags_in_prose_cost_no_other_paragraph(tags):
    sentences = [f"Start {at} {tag} end {at}." for at, tag in enumerate(tags)]
    found = " ".join(texts("a.md", "\n\n".join(sentences)))
    assert all(f"Start {at}" in found and f"end {at}." in found for at in range(len(tags)))


def test_real_scripts_and_styles_are_left_out():
    text = "<script setup>\nlet a\n\nlet b\n</script>\n\nShown.\n\n<style>\np { top: 0 }\n</style>"
    assert texts("a.md", text) == ["Shown."]


@pytest.mark.parametrize(
    "text", ["## Setup\n\nOne.\n\n## Limits\n\nTwo.", "Intro.\n\n## Setup\n\nOne.", "## Setup\n\nOne."]
)
def test_a_first_subheading_is_no_title(text):
    assert parse("a.md", text.encode()).title == ""
