import pytest

from search.parsers.typography.numerals import MAX_SPELLED, numeral


@pytest.mark.parametrize(
    ("number_format", "numerals"),
    [
        ("decimal", {0: "0", 12: "12"}),
        ("decimalZero", {3: "03", 12: "12"}),
        ("lowerLetter", {1: "a", 26: "z", 28: "bb"}),
        ("upperRoman", {0: "0", 14: "XIV", 10**9: "1000000000"}),
        ("ordinal", {1: "1st", 12: "12th", 22: "22nd", 103: "103rd"}),
        ("cardinalText", {20: "Twenty", 121: "One hundred twenty-one"}),
        ("ordinalText", {2: "Second", 30: "Thirtieth", 100: "One hundredth"}),
        ("chineseCounting", {10: "十", 12: "十二", 20: "二十", 101: "一〇一"}),
        ("chineseCountingThousand", {19: "十九", 101: "一百零一", 110: "一百一十", 1001: "一千零一"}),
        ("chineseLegalSimplified", {12: "壹拾贰"}),
        ("decimalEnclosedCircle", {2: "②", 21: "21"}),
        ("ideographTraditional", {3: "丙"}),
        ("none", {1: ""}),
    ],
)
def test_numerals(number_format, numerals):
    assert {number: numeral(number, number_format) for number in numerals} == numerals


@pytest.mark.parametrize("number_format", ["upperLetter", "lowerRoman", "ordinalText", "chineseCountingThousand"])
def test_no_two_numbers_share_a_numeral(number_format):
    assert len({numeral(number, number_format) for number in range(MAX_SPELLED + 2)}) == MAX_SPELLED + 2
