"""A workbook reads the same as .xlsx, .xls and .ods."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from search.messages import Problem
from search.parsers.formats import parse
from search.parsers.spreadsheets import workbooks
from tests.search.parsers.workbook_builders import ERROR, Number, Sheet, ods, xls, xlsx

STAFF = [["City", "Pay", "Staff"], ["Oslo", 900, 55], ["Rome", 800, 3], ["Lima", 700, 7]]
OSLO, ROME, LIMA = (f"City: {city}; Pay: {pay}; Staff: {staff}" for city, pay, staff in STAFF[1:])


@pytest.fixture(params=[xlsx, xls, ods], ids=lambda save: save.__name__)
def read(request):
    return lambda *sheets: parse(f"a.{request.param.__name__}", request.param(*sheets))


def texts(parsed):
    return [block.text for block in parsed.blocks]


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (Number(4_200_000, '#,##0.0,,"M"', "4.2M"), "4.2M"),
        (Number(123_456, '0\\.0,"万"', "12.3万"), "12.3万"),
        (Number(-5, '0" up";0" down"', "5 down"), "5 down"),
        (Number(2134, "00000", "02134"), "02134"),
        (True, "TRUE"),
        ([("10", "plain"), ("6", "raised")], "10⁶"),
        ([("40", "plain"), ("m", "symbol"), ("m", "plain")], "40μm"),
        ([("W", "symbol")], "Ω"),
        ([("30", "struck"), ("60", "plain")], "60"),
    ],
)
def test_a_value_reads_as_it_is_shown(read, cell, text):
    assert texts(read(Sheet([["Item", "Value"], ["Rope", cell]]))) == [f"Item: Rope; Value: {text}"]


@pytest.mark.parametrize(
    ("cell", "reason"),
    [([("30", "struck")], "struck-out"), (ERROR, "error"), (Number(7, ";;;", ""), None)],
)
def test_a_value_that_does_not_hold_or_show_is_left_out(read, cell, reason):
    parsed = read(Sheet([*STAFF[:2], ["Rome", cell, 3]]))
    assert texts(parsed) == [OSLO, "City: Rome; Staff: 3"]
    assert [reason in str(message) for message in parsed.unread] == ([True] if reason else [])


def test_hidden_rows_are_left_out(read):
    assert texts(read(Sheet(STAFF, hidden_rows=[2]))) == [OSLO, LIMA]


def test_hidden_columns_are_left_out(read):
    assert texts(read(Sheet(STAFF[:2], hidden_columns=[1]))) == ["City: Oslo; Staff: 55"]


def test_hidden_sheets_are_left_out(read):
    sheets = Sheet(STAFF[:2], "North"), Sheet(STAFF[::2], "Plans", is_hidden=True), Sheet(STAFF[::3], "South")
    assert texts(read(*sheets)) == ["North", OSLO, "South", LIMA]


def test_nothing_is_said_of_a_hidden_cell(read):
    assert read(Sheet([*STAFF, ["Bern", ERROR, 1]], hidden_rows=[4])).unread == ()


def test_a_merged_cell_shows_though_its_first_row_is_hidden(read):
    rows = [["Country", "City"], ["Norway", "Oslo"], [None, "Bergen"], [None, "Bodø"]]
    parsed = read(Sheet(rows, merges=[(1, 0, 3, 0)], hidden_rows=[1]))
    assert texts(parsed) == ["Country: Norway; City: Bergen", "Country: Norway; City: Bodø"]


def test_information_above_a_table_is_not_its_header(read):
    parsed = read(Sheet([["Prepared by", "Ada"], ["Version", 3], *STAFF]))
    assert texts(parsed) == ["Prepared by: Ada", "Version: 3", OSLO, ROME, LIMA]


def test_years_head_columns_and_sections_are_carried_down(read):
    rows = [["Room", 2023, 2024], [[("East wing", "bold")]], ["Loft", 80, 90], ["West wing"], ["Loft", 50, 60]]
    assert texts(read(Sheet(rows, merges=[(3, 0, 3, 2)]))) == [
        "East wing; Room: Loft; 2023: 80; 2024: 90",
        "West wing; Room: Loft; 2023: 50; 2024: 60",
    ]


def test_too_many_cells_are_refused(read, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_CELLS", 11)
    with pytest.raises(Problem, match="11 filled cells"):
        read(Sheet(STAFF))


def test_a_vast_merge_is_refused(read, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_AREA", 20)
    with pytest.raises(Problem, match="too many elements"):
        read(Sheet([["Title"], *STAFF, *STAFF[1:]], merges=[(0, 0, 0, 2)]))


CELLS = st.sampled_from([None, "Name", "Price", "Oslo", "Total", 7, 2.5, 2020, 2021, [("Cod", "bold")]])
PLACES = st.lists(st.integers(1, 4), max_size=2, unique=True)


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(st.lists(st.lists(CELLS, min_size=5, max_size=5), min_size=5, max_size=5), PLACES, PLACES)
def test_every_format_gives_the_same_blocks(rows, hidden_rows, hidden_columns):
    sheet = Sheet([["Fleet"], *rows], hidden_rows=hidden_rows, hidden_columns=hidden_columns)
    first, *others = (parse(f"a.{save.__name__}", save(sheet)).blocks for save in (xlsx, xls, ods))
    assert others == [first, first]
