import datetime

import pytest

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
