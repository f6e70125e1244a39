from dataclasses import replace

import pytest
from hypothesis import given
from lxml import html

from search.core.answer import RowCount
from tests.search.excerpts import CODE, KEY, feeding, ponds
from tests.search.runs.test_presentation import HEDGE, run_of
from tests.whetstone.integrations.test_markdown import TEXTS, render
from whetstone.integrations.answer_markdown import RULE, Writer
from whetstone.integrations.markdown import fenced, table_cell

pytestmark = pytest.mark.django_db  # the footer looks for changes to the sources

EXCERPTS = """Ducks graze. **Feed them at dawn.** Never give them bread.

1. Fill the bowl. Use cold water.
2. Call them.

```python
{code}
```
[{}]

**Duck guide › Other birds › Geese**

Feed geese at dusk. [{}]"""


def body_of(record):
    return Writer("http://site").more(run_of(record)).partition(RULE)[0]


def test_a_sure_answer_leads_and_each_mark_stands_for_what_it_follows():
    writer = Writer("http://site")
    body, _rule, footer = writer.more(run_of(feeding())).partition(RULE)
    assert body == f"**Duck guide › Feeding**\n\n{KEY} [1]\n\n*In context*\n\n" + EXCERPTS.format(2, 3, code=CODE)
    assert "Related sections\n- [Duck guide › Other birds › Swans](http://site/" in footer
    lead, section, geese = writer.cited
    assert [body[cited.start : cited.end] for cited in (lead, geese)] == [KEY, "Feed geese at dusk."]
    assert body[section.start : section.end].startswith("Ducks graze.") and body[section.end :].startswith("\n[2]")
    assert section.reference.quote.text.startswith("Ducks graze.") and section.reference.quote.text.endswith(CODE)


def test_a_streamed_closest_match_starts_with_the_hedge_and_takes_nothing_back():
    record, writer = feeding(confidence="low"), Writer("http://site")
    for count in range(len(record.sentences) + 1):
        run = run_of(replace(record, sentences=record.sentences[:count]))
        run.status = "running"
        writer.more(run)
    writer.more(run_of(record))
    expected = f"*{HEDGE}*\n\n**Duck guide › Feeding**\n\n" + EXCERPTS.format(1, 2, code=CODE)
    assert writer.text.partition(RULE)[0] == expected


def test_rows_are_a_table():
    page = html.fromstring(render(body_of(ponds(rows=RowCount(9, 2)))))
    assert page.xpath("string(//em)") == "Showing 2 of 9 matching rows"
    assert [cell.text for cell in page.xpath("//td")] == [
        "Mill",
        "2 m",
        "shallow; muddy [1]",
        "Long",
        "2 m",
        "a | b [2]",
    ]


@pytest.mark.parametrize(("numbers", "starts"), [((3, 4), ["3"]), ((2, 5), ["2", "5"])])
def test_a_list_keeps_its_numbers(numbers, starts):
    record = feeding()
    items = [replace(record.sentences[6], text=f"{number}. Go.") for number in numbers]
    assert html.fromstring(render(body_of(replace(record, sentences=tuple(items))))).xpath("//ol/@start") == starts


@given(TEXTS)
def test_code_stays_in_its_fence(code):
    assert html.fromstring(render(fenced(code + "\n```\n<img src=x>"))).text_content() == code + "\n```\n<img src=x>\n"


@given(TEXTS)
def test_a_cell_shows_as_it_is(text):
    first, second = html.fromstring(render(f"| a | b |\n|---|---|\n| {table_cell(text)} | end |")).xpath("//td")
    assert (first.text.split(), len(first), second.text) == (text.split(), 0, "end")
