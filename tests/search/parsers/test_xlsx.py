import datetime

import pytest

from search.parsers.xlsx import format_cell
from tests.search.parsers.builders import make_xlsx, read, texts


def test_a_named_sheet_with_a_title_row():
    data = make_xlsx(
        [["All offices"], [], ["City", "Staff", "Since"], ["Oslo", 55.0, datetime.date(2020, 1, 1)]], "Europe"
    )
    assert read("a.xlsx", data) == [
        ("heading", "Europe"),
        ("heading", "All offices"),
        ("row", "City: Oslo; Staff: 55; Since: 2020-01-01"),
    ]


def test_a_cell_merged_downwards_belongs_to_each_row():
    data = make_xlsx([["Land", "City"], ["Norway", "Oslo"], [None, "Bergen"]], merges=["A2:A3"])
    assert texts("a.xlsx", data) == ["Land: Norway; City: Oslo", "Land: Norway; City: Bergen"]


def test_a_far_away_cell_is_read():
    assert texts("a.xlsx", make_xlsx([["Near"], {"XFD": "Far"}])) == ["Near", "Far"]


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (55.0, "General", "55"),
        (0.1 + 0.2, "General", "0.3"),
        (0.125, "0%", "13%"),
        (0.125, "0.0#%", "12.5%"),
        (-1234.5, '"$"#,##0.00_);[Red]("$"#,##0.00)', "-$1,234.50"),
        (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
        (501, "00000", "00501"),
        (100, "0", "100"),
        (True, "General", "TRUE"),
        (datetime.datetime(2020, 1, 1, 9, 30), "", "2020-01-01 09:30"),
        (datetime.timedelta(hours=26), "[h]:mm", "26:00"),
    ],
)
def test_values_read_as_shown(value, number_format, text):
    assert format_cell(value, number_format) == text
