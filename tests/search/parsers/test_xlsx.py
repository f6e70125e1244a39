import datetime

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
