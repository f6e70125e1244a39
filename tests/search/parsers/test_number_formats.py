import datetime
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from search.parsers.number_formats import format_cell

ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'
SCALED = '[>=1000000]0.0,,"M";[>=1000]0.0,"K";0'
PHONE = "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####"
NUMBERS = [
    (55.0, "General", "55"),
    (0.1 + 0.2, "General", "0.3"),
    (-0.00001, "General", "-0.00001"),
    (123456789012, "General", "123456789012"),
    (6.02e23, "General", "6.02E+23"),
    (-5, 'General" kg"', "-5 kg"),
    (12, "@", "12"),
    (0.125, "0%", "13%"),
    (0.125, "0.0#%", "12.5%"),
    (12, '0"%"', "12%"),
    (2.675, "0.00", "2.68"),
    (999.999, "#,##0.00", "1,000.00"),
    (-0.001, "0.00", "0.00"),
    (0.5, "#.##", ".5"),
    (5, "0.##", "5"),
    (12.5, ".00", "12.50"),
    (4_200_000, '#,##0.0,,"M"', "4.2M"),
    (56_000, '$#,##0,"K"', "$56K"),
    (123_456, '0\\.0,"万"', "12.3万"),
    (123_456, "0!.0,万", "12.3万"),
    (-5_000, '0"."0,"万元"', "-0.5万元"),
    (123_456, '0\\.0000"万"', "12.3456万"),
    (123_456_789, '0\\.00,,"亿"', "1.23亿"),
    (-5, '0" up";0" down"', "5 down"),
    (0, '0" up";0" down";"level"', "level"),
    (-1200, "#,##0;(#,##0)", "(1,200)"),
    (-1200, "#,##0;[Red]#,##0", "-1,200"),
    (-1200, '"¥"#,##0;"¥"\\-#,##0', "¥-1,200"),
    (-1200, '"$"#,##0', "-$1,200"),
    (3, "+0;-0;0", "+3"),
    (-1234.5, ACCOUNTING, "$(1,234.50)"),
    (0, ACCOUNTING, "$-"),
    ("free", ACCOUNTING, "free"),
    (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
    (501, "00000", "00501"),
    (21340001, "00000-0000", "02134-0001"),
    (5550147, PHONE, "555-0147"),
    (2025550147, PHONE, "(202) 555-0147"),
    (12345678, "[>=10000000]##\\,##\\,##\\,##0;##,##0", "1,23,45,678"),
    (2_500_000, SCALED, "2.5M"),
    (1500, SCALED, "1.5K"),
    (-1500, SCALED, "-1500"),
    (-1500, '[>=1000]0.0,"K";[<=-1000]-0.0,"K";0', "-1.5K"),
    (1, '[=1]"yes";[=0]"no";General', "yes"),
    (0.75, "# ?/?", "3/4"),
    (-1.5, "#\\ ?/?", "-1 1/2"),
    (1.3125, "# ??/16", "1 5/16"),
    (3.14159, "# ??/??", "3 14/99"),
    (1.999, "# ?/?", "2"),
    (0, "# ?/?", "0"),
    (1.5, "?/?", "3/2"),
    (12345, "0.00E+00", "1.23E+04"),
    (0.00009999, "0.0E+00", "1.0E-04"),
    (12345, "##0.0E+0", "12.3E+3"),
    (5, '0.0 "m/s; d"', "5.0 m/s; d"),
    (5, "0 days", "5 days"),
    (7, ";;;", ""),
    ("secret", ";;;", ""),
    ("Ada", '"Dr "@', "Dr Ada"),
    (True, "General", "TRUE"),
]
DATES = [
    (45322, "m/d/yy", "2024-01-31"),
    (45322.4, "[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", "2024-01-31"),
    (45322, 'yyyy"年"m"月"d"日";@', "2024-01-31"),
    (45322.396, "dd/mm/yyyy hh:mm", "2024-01-31 09:30"),
    (45322, "mmm\\-yy", "Jan-24"),
    (45322, "mmmm yyyy", "January 2024"),
    (45322, 'yyyy"年"m"月"', "2024年1月"),
    (45322, "dddd", "Wednesday"),
    (45322, "aaaa", "星期三"),
    (0.5625, "h:mm AM/PM", "1:30 PM"),
    (0.375, "hh:mm:ss", "09:00:00"),
    (26 / 24, "[h]:mm", "26:00"),
    (-1.5 / 24, "[h]:mm", "-1:30"),
    (83.4 / 86400, "mm:ss.0", "01:23.4"),
    (1, "yyyy-mm-dd", "1900-01-01"),
    (1e12, "yyyy-mm-dd", "1000000000000"),
    (datetime.datetime(2020, 1, 1, 9, 30), "", "2020-01-01 09:30"),
]
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=300)


@pytest.mark.parametrize(("value", "number_format", "text"), NUMBERS + DATES)
def test_values_read_as_shown(value, number_format, text):
    assert format_cell(value, number_format) == text


def test_dates_may_count_from_1904():
    assert format_cell(43860, "d/m/yyyy", date1904=True) == "2024-01-31"


@seeded
@given(st.integers(-(10**13), 10**13))
def test_cents_are_grouped_as_python_groups_them(cents):
    assert format_cell(cents / 100, "#,##0.00") == f"{Decimal(cents).scaleb(-2):,f}"


PIECES = [*'0#?.,;%/"\\_*@-1 ymdhse[]', "E+", "[h]", "[<5]", "[Red]", "AM/PM", "General", "ss.0"]


@seeded
@given(st.floats() | st.text(max_size=3), st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_no_format_stops_a_workbook_from_being_read(value, number_format):
    text = format_cell(value, number_format)
    assert text == text.strip()
