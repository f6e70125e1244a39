import pytest

from search.messages import Problem
from tests.search.parsers.builders import texts
from tests.search.parsers.compound_files import compound_file
from tests.search.parsers.workbook_builders import Number, Sheet, ods, record, xls, xlsx

STAFF = Sheet([["City", "Staff"], ["Oslo", 55]])


def test_a_date_is_no_serial_number():
    data = xls(Sheet([["City", "Date"], ["Oslo", Number(45322, "d/m/yy", "")]]))
    assert texts("a.xls", data) == ["City: Oslo; Date: 2024-01-31"]


@pytest.mark.parametrize(
    "data",
    [
        pytest.param(xlsx(STAFF), id="xlsx"),
        pytest.param(ods(STAFF), id="ods"),
        "City\tStaff\nOslo\t55\n",
        "<html><table><tr><td>City<td>Staff<tr><td>Oslo<td>55</table></html>",
    ],
)
def test_other_exports_under_this_name_are_read(data):
    assert texts("a.xls", data) == ["City: Oslo; Staff: 55"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (compound_file({"Workbook": record(0x809, "HH12x", 0x600, 5) + record(0x2F, "6x")}), "encrypted"),
        (b'<?xml version="1.0"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"/>', "XML format"),
        (b"<html>Not found</html>", "web page"),
        (xls(STAFF)[:600], "damaged|truncated"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_failure_names_its_cause(data, cause):
    with pytest.raises(Problem, match=cause):
        texts("a.xls", data)
