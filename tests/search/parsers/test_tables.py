import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from search.messages import Problem
from search.parsers.tables import Row, table_blocks


def rows(*grid, **options):
    return [block.text for block in table_blocks([Row(cells) for cells in grid], **options)]


def test_empty_cells_and_rows_are_left_out():
    assert rows(["City", "Staff", "Note"], [], ["Oslo", "", "new"], ["", "", ""], ["Lima", "7", ""]) == [
        "City: Oslo; Note: new",
        "City: Lima; Staff: 7",
    ]


def test_a_title_above_the_header_is_a_heading():
    blocks = table_blocks([Row(["Offices", ""]), Row([]), Row(["City", "Staff"]), Row(["Oslo", "55"])])
    assert [(block.kind, block.text) for block in blocks] == [("heading", "Offices"), ("row", "City: Oslo; Staff: 55")]


def test_names_and_values_have_no_header():
    assert rows(["Name", "Ada"], ["Born", "1815"], ["City", "London"]) == ["Name: Ada", "Born: 1815", "City: London"]


def test_numbers_are_no_header_but_years_are():
    assert rows(["Oslo", "55", "3"], ["Lima", "7", "1"], expect_header=True) == ["Oslo; 55; 3", "Lima; 7; 1"]
    assert rows(["", "2023", "2024"], ["Sales", "5", "6"]) == ["Sales; 2023: 5; 2024: 6"]


def test_a_merged_header_names_each_column_under_it():
    grid = ["City", "Staff", None], ["City", "Day", "Night"], ["Oslo", "5", "2"]
    assert rows(*grid) == ["City: Oslo; Staff Day: 5; Staff Night: 2"]


def test_a_second_table_gets_its_own_header():
    assert rows(["City", "Staff"], ["Oslo", "55"], [], ["Item", "Price"], ["Tea", "3"]) == [
        "City: Oslo; Staff: 55",
        "Item: Tea; Price: 3",
    ]


def test_a_missing_value_after_a_gap_starts_no_table():
    assert rows(["City", "Staff"], ["Oslo", "55"], [], ["Lima", "n/a"])[-1] == "City: Lima; Staff: n/a"


def test_a_header_that_multiplies_the_text_is_refused():
    with pytest.raises(Problem, match="10,000,000 characters"):
        rows(["a" * 100_000, "b"], *[["1", "2"]] * 200, expect_header=True)


CELLS = st.sampled_from(["", None, "a", "b", "c", "7", "2020", "2021"])


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.lists(st.lists(CELLS, max_size=4), max_size=6), st.booleans())
def test_the_last_row_keeps_every_cell(grid, expect_header):
    text = " ".join(rows(*grid, expect_header=expect_header))
    last = next(filter(any, reversed(grid)), [])
    filled = [list(filter(None, cells)) for cells in grid]
    repeats_header = filled.count(list(filter(None, last))) > 1
    assert repeats_header or all(cell in text for cell in last if cell)
