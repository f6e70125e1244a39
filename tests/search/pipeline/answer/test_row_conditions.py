import pytest
from hypothesis import given
from hypothesis import strategies as st

from search.core.rows import cells
from search.pipeline.answer.lists.conditions import select
from search.pipeline.answer.lists.wording import Wording

STAFF = [
    "Name: Ann Berg; City: Oslo; Team: Sales; Skills: Python, SQL; Joined: 2020-03-01; Manager: yes",
    "Name: Bo Lund; City: Oslo; Team: IT; Skills: Python; Joined: 2021-05-01; Manager: no",
    "Name: Cy Berg; City: San Jose; Team: Sales; Skills: Excel; Joined: 2020-07-01; Manager: no",
    "Name: Di Moe; City: East San Jose; Team: IT; Skills: SQL; Joined: 2022-01-01; Manager: no",
    "Name: Ed Vik; City: Bergen; Team: Sales; Joined: 2022-02-01; Manager: no",
]
SHAREHOLDERS = ["股东: 胡立; 性质: 境内自然人", "股东: 汇金; 性质: 国有法人", "股东: 杨琴; 性质: 境内自然人"]


def selected(question, texts=STAFF):
    rows, wording = [cells(text) for text in texts], Wording(question)
    selection = select(wording, rows, {label for row in rows for label in row}, set())
    return sorted(selection.rows), wording.phrases(selection.unapplied)


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ("who works in oslo", [0, 1]),
        ("list everyone in Sales in Oslo", [0]),
        ("list everyone in Oslo and Bergen", [0, 1, 4]),
        ("who is in IT?", [1, 3]),
        ("who is in San Jose?", [2]),
        ("who has SQL skills?", [0, 3]),
        ("who joined in 2020?", [0, 2]),
        ("list all Bergs", [0, 2]),
        ("who in IT is in Bergen?", []),
    ],
)
def test_values_select_rows(question, rows):
    assert selected(question) == (rows, [])


@pytest.mark.parametrize(
    ("question", "unapplied"),
    [
        ("who in Sales joined before 2022?", ["before 2022"]),
        ("who in Sales joined from 2020 to 2022?", ["2020", "2022"]),
        ("who isn't in Sales?", ["not"]),
        ("who in Sales is in San Remo?", ["San Remo"]),
        ("list all women in Sales", ["women"]),
        ("who is in Sales or in Oslo?", ["or"]),
        ("who in Sales is a manager?", ["manager"]),
        ("which of them are in Sales?", ["them"]),
    ],
)
def test_what_may_be_a_condition_and_is_not_applied_is_named(question, unapplied):
    assert selected(question)[1] == unapplied


def test_chinese():
    assert selected("列出所有境内自然人股东", SHAREHOLDERS) == ([0, 2], [])
    assert selected("有多少股东是自然人？", SHAREHOLDERS) == ([0, 2], [])
    assert selected("哪些股东不是境内自然人？", SHAREHOLDERS)[1] == ["不"]


def test_a_label_that_names_its_values_selects_only_the_rarer():
    kinds = ["Layoff Permanent", "Layoff Temporary", "Layoff Permanent", "Closure Permanent"]
    rows = [f"Company: Firm {at}; Layoff/Closure: {kind}" for at, kind in enumerate(kinds)]
    assert selected("list all layoffs", rows) == ([0, 1, 2, 3], [])
    assert selected("list all closures", rows) == ([3], [])
    assert selected("list all permanent layoffs", rows) == ([0, 2], [])


def test_rows_that_lost_their_labels_still_count():
    assert selected("who is in Oslo", [*STAFF[:3], "Fay Dal; Oslo; IT"]) == ([0, 1, 3], [])


CITIES, TEAMS = st.sampled_from(["Oslo", "Palo Alto", "Köln"]), st.sampled_from(["Sales", "Legal", "Field Work"])


@given(st.lists(st.tuples(CITIES, TEAMS), min_size=1, max_size=12), CITIES, TEAMS)
def test_a_selection_is_exact_or_says_that_it_is_not(table, city, team):
    rows, unapplied = selected(f"list everyone in {team} in {city}", [f"City: {a}; Team: {b}" for a, b in table])
    assert unapplied or rows == [at for at, row in enumerate(table) if row == (city, team)]


@given(st.text(max_size=40), st.lists(st.text("ab1 :;,/的人", max_size=20), max_size=4))
def test_any_question_can_be_tried_on_any_rows(question, texts):
    assert set(selected(question + " ab 1 人", texts)[0]) <= set(range(len(texts)))
