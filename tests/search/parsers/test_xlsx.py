import datetime

import openpyxl
from openpyxl.chart import BarChart
from openpyxl.comments import Comment
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from search.parsers.formats import parse
from tests.search.parsers.builders import make_xlsx, read, saved, strict, texts, unzipped, zipped

SHEET = "xl/worksheets/sheet1.xml"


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


def test_a_strict_workbook_reads_the_same():
    data = make_xlsx([["City", "Staff"], ["Oslo", 55]])
    assert texts("a.xlsx", strict(data)) == texts("a.xlsx", data) == ["City: Oslo; Staff: 55"]


def test_dates_may_count_from_1904():
    workbook = openpyxl.Workbook()
    workbook.epoch = CALENDAR_MAC_1904
    workbook.active.append(["Opened", datetime.date(2024, 1, 31)])
    assert texts("a.xlsx", saved(workbook)) == ["Opened: 2024-01-31"]


def test_a_group_of_columns_and_a_row_of_no_height_are_hidden():
    workbook = openpyxl.Workbook()
    for row in [["City", "Pay", "Bonus", "Staff"], ["Oslo", 900, 90, 55], ["Rome", 800, 80, 3]]:
        workbook.active.append(row)
    workbook.active.column_dimensions.group("B", "C", hidden=True)
    parts = unzipped(saved(workbook))
    parts[SHEET] = parts[SHEET].replace(b'<row r="3"', b'<row r="3" ht="0"')
    assert texts("a.xlsx", zipped(parts)) == ["City: Oslo; Staff: 55"]


def test_what_is_not_read_is_listed():
    workbook = openpyxl.Workbook()
    sheet = workbook.active
    sheet.append(["Cod", "=1+1"])
    sheet.append(["Herring"])
    sheet["A1"].comment = Comment("Check this.", "Ada")
    sheet.add_chart(BarChart())
    sheet.auto_filter.ref = "A1:A2"
    sheet.auto_filter.add_filter_column(0, ["Cod"])
    sheet.row_dimensions[2].hidden = True
    parsed = parse("a.xlsx", saved(workbook))
    assert [block.text for block in parsed.blocks] == ["Cod"]
    assert [str(message).split()[0] for message in parsed.unread] == ["Formulas", "Sheets", "Comments", "Charts"]
