"""A cell's value as a spreadsheet shows it under its number format: ECMA-376 part 1, 18.8.30 and 18.8.31.

The library `ssf` (0.2.2) gives the tests' text for 59 of their 77 values. Some of the other 18 are choices made here,
such as dates with the year first, but it also misplaces the point in formats for 万 and 亿 (1.23万 for 12.3万) and
drops the unit from `General" kg"`. With Babel 2.19 it starts only if its locales are switched off.
"""

import datetime
import math
import operator
import re
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache

from search.parsers.number_formats import date_patterns, digit_patterns
from search.parsers.number_formats.digit_patterns import TEXT

MAX_FORMAT_CHARS = 255  # as in Excel
# The formats that a file names by their number alone. The currency of 5 to 8, 42 and 44 is the reader's own.
BUILT_IN = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    16: "d-mmm",
    17: "mmm-yy",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    20: "h:mm",
    21: "h:mm:ss",
    22: "yyyy-mm-dd h:mm",
    32: "h时mm分",
    33: "h时mm分ss秒",
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
    48: "##0.0E+0",
    **dict.fromkeys((5, 6, 37, 38), "#,##0;(#,##0)"),
    **dict.fromkeys((7, 8, 39, 40), "#,##0.00;(#,##0.00)"),
    **dict.fromkeys((41, 42), "#,##0;(#,##0);-"),
    **dict.fromkeys((43, 44), "#,##0.00;(#,##0.00);-"),
    **dict.fromkeys((14, 15, 30, 31), "yyyy-mm-dd"),
    **dict.fromkeys((27, 36, 50, 52, 57), "yyyy年m月"),
    **dict.fromkeys((28, 29, 51, 53, 54, 58), "m月d日"),
    **dict.fromkeys((34, 55), "上午/下午h时mm分"),
    **dict.fromkeys((35, 56), "上午/下午h时mm分ss秒"),
}

_TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"?|(?:\\|!(?=\.))(?P<escaped>.)|\[\$(?P<currency>[^\]-]*)[^\]]*\]'
    r"|\[(?P<condition>(?P<test><[=>]?|>=?|=) *(?P<bound>-?\d*\.?\d+(?:[Ee][+-]?\d+)?))\]"
    rf"|(?P<general>(?i:general)|G/通用格式|G/標準|@)|(?P<date>{date_patterns.CODE})"
    r"|(?P<unseen>\[[^\]]*\]|[_*].)|(?P<symbol>.)",
    re.DOTALL,
)
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq, "<>": operator.ne}


@dataclass
class _Section:
    """What a format says between two semicolons."""

    pieces: list[tuple[str, bool]] = field(default_factory=list)  # each with whether it is a code of a date
    symbols: str = ""
    literals: list[str | None] = field(default_factory=list)  # None stands for the value, unformatted
    condition: tuple[str, float] | None = None
    is_for_text: bool = False
    has_digits: bool = False
    has_date: bool = False

    def add(self, kind: str, text: str) -> None:
        self.pieces.append((text, kind == "date"))
        self.has_date |= kind == "date"
        self.is_for_text |= kind == "general" and text == "@"
        if kind == "symbol":
            self.symbols += text
            self.has_digits |= text in "0#?"
        else:
            self.symbols += TEXT
            self.literals.append(None if kind == "general" else text)

    def write(self, symbols: str, unformatted: str) -> str:
        first, *others = symbols.split(TEXT)
        texts = (unformatted if literal is None else literal for literal in self.literals)
        return " ".join((first + "".join(map(operator.add, texts, others))).split())

    @property
    def wording(self) -> set[str]:
        return set(self.write(self.symbols, "")) - set("0#?., ")


def format_cell(value: object, number_format: str | None, date1904: bool = False) -> str:
    """A cell's text. Whole dates are written year first, whatever their format, since that order reads only one way."""
    match value:
        case bool():
            return str(value).upper()
        case int() | float():
            return _number(value, _sections(number_format or ""), date1904) if math.isfinite(value) else ""
        case datetime.datetime():
            days = (value.replace(tzinfo=None) - date_patterns.EPOCH) / datetime.timedelta(1)
            is_dated = any(section.has_date for section in _sections(number_format or ""))
            return format_cell(days, number_format if is_dated else "yyyy-mm-dd h:mm:ss")
    text = str(value).strip()
    for at, section in enumerate(_sections(number_format or "")):
        if text and (section.is_for_text or at == 3):
            return text if section.symbols == TEXT and section.is_for_text else section.write(section.symbols, text)
    return text


@lru_cache(maxsize=1024)
def _sections(number_format: str) -> list[_Section]:
    if number_format.lower() in ("", "general") or len(number_format) > MAX_FORMAT_CHARS:
        return []
    sections = [_Section()]
    for token in _TOKEN.finditer(number_format):
        kind = token.lastgroup or ""
        if token[0] == ";":
            sections.append(_Section())
        elif kind == "condition":
            sections[-1].condition = token["test"], float(token["bound"])
        elif kind != "unseen":
            sections[-1].add(kind, token[kind])
    return sections


def _number(value: float, sections: list[_Section], date1904: bool) -> str:
    if not sections or not (section := _choose(sections, value)):
        return _general(value)
    if section.has_date and not section.has_digits:
        try:
            return date_patterns.format_date(section.pieces, value, date1904).strip()
        except OverflowError:
            return _general(value)
    if section.has_digits:
        digits = digit_patterns.fill(section.symbols, Decimal(f"{abs(value):.15g}"))
        text, is_zero = section.write(digits, ""), value < 0 and not re.search("[1-9]", digits)
    else:
        text, is_zero = section.write(section.symbols, _general(abs(value))), None not in section.literals
    return f"-{text}" if value < 0 and not is_zero and _needs_minus(section, sections, value) else text


def _general(value: float) -> str:
    """All fifteen digits that a spreadsheet keeps. How many it shows depends on the column's width."""
    text = f"{value or 0:.15g}"
    return f"{Decimal(text):f}" if "e" in text and 1e-10 < abs(value) < 1e21 else text.upper()


def _choose(sections: list[_Section], value: float) -> _Section | None:
    """Without conditions, the sections are for positive numbers, negative numbers and zero."""
    numeric = [section for section in sections[:3] if not section.is_for_text]
    implied = [(">", 0.0), ("<", 0.0)] if len(numeric) == 3 else [(">=", 0.0)][: len(numeric) - 1]
    for at, section in enumerate(numeric):
        condition = section.condition or (implied[at] if at < len(implied) else None)
        if not condition or _TESTS[condition[0]](value, condition[1]):
            return section
    return None


def _needs_minus(section: _Section, sections: list[_Section], value: float) -> bool:
    """A section for negative numbers alone marks them in its own way. Where that is by colour, text needs the sign."""
    if section is _choose(sections, math.ulp(0)):
        return True
    positive = _choose(sections, -value)
    return section.wording <= (positive.wording if positive else set())
