"""A column's cells as values that can be ordered and added up."""

import datetime
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from search.messages import Problem
from search.messages import gettext_noop as _
from search.text.dates import is_day_first, parse_date

Value = Decimal | datetime.date

_SCALES = {"k": 10**3, "K": 10**3, "M": 10**6, "bn": 10**9, "万": 10**4, "亿": 10**8}
_SCALES |= {"thousand": 10**3, "million": 10**6, "billion": 10**9}
_QUANTITY = re.compile(
    r"(?P<open>\()?(?P<sign>[-+])? ?(?P<before>[^\w\s().,+-]|[A-Z]{1,3}\$|(?:USD|EUR|GBP|CNY|RMB|CHF|NOK|kr) ?)? ?"
    r"(?P<inner_sign>-)?(?P<digits>\d{1,3}(?:[ ']\d{3}){1,6}(?:[.,]\d{1,12})?|\d[\d.,]{0,30}(?<![.,]))"
    rf"(?: ?(?P<scale>{'|'.join(_SCALES)})(?![A-Za-z]))? ?(?P<after>[^-\d()]{{0,20}})(?(open)\))"
)
_WITH_POINT = re.compile(r"(?:\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d+)?")
_WITH_COMMA = re.compile(r"(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?")
_CURRENCIES = {"$": "$", "USD": "$", "€": "€", "EUR": "€", "£": "£", "GBP": "£", "元": "¥", "CNY": "¥", "RMB": "¥"}
_LONGEST = 200  # characters, which no figure has
_BLANK = re.compile(r"[-–—/]*|n/?a|none|null|无", re.IGNORECASE)
_LOOKS_LIKE_DATE = re.compile(r"\d[-/年]\d|\d\.\d\d?\.\d|(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec).*\d{4}")


@dataclass(frozen=True)
class Notation:
    """How a column is written, which only the whole of it can show."""

    decimal_comma: bool = False
    day_first: bool | None = None

    @classmethod
    def of(cls, cells: Sequence[str]) -> "Notation":
        return cls(has_decimal_comma(cells), is_day_first(cells))


@dataclass(frozen=True)
class Column:
    values: list[Value | None]  # None for an empty cell
    before: str = ""  # the unit
    after: str = ""

    def with_unit(self, number: Decimal) -> str:
        digits = f"{abs(number):,f}"
        space = " " if self.after[:1].isascii() and self.after[:1].isalpha() else ""
        return f"{'-' * (number < 0)}{self.before}{digits}{space}{self.after}"


def is_blank(cell: str) -> bool:
    return bool(_BLANK.fullmatch(cell.strip()))


def has_decimal_comma(cells: Sequence[str]) -> bool:
    """As in 1.234,5. It is so only if some figure of the column can be read in no other way."""
    digits = (_digits(match) for cell in cells if (match := _QUANTITY.fullmatch(_normal(cell))))
    return any(_WITH_COMMA.fullmatch(one) and not _WITH_POINT.fullmatch(one) for one in digits)


def number_in(cell: str, decimal_comma: bool = False) -> Decimal | None:
    """Whatever its unit."""
    match = _QUANTITY.fullmatch(_normal(cell))
    if not (match and (_WITH_COMMA if decimal_comma else _WITH_POINT).fullmatch(_digits(match))):
        return None
    plain = _digits(match).replace("." if decimal_comma else ",", "").replace(",", ".")
    is_negative = match["open"] or "-" in (match["sign"], match["inner_sign"])
    return Decimal(plain) * _SCALES.get(match["scale"], 1) * (-1 if is_negative else 1)


def read_column(label: str, cells: Sequence[str], notation: Notation) -> Column:
    """Numbers of one unit, or dates. Raises Problem at a cell that is neither, since to skip it would be wrong."""
    filled = [cell for cell in cells if not is_blank(cell)]
    if filled and all(_LOOKS_LIKE_DATE.search(_normal(cell)) for cell in filled):
        return Column([None if is_blank(cell) else parse_date(cell, notation.day_first) for cell in cells])
    numbers = {cell: number_in(cell, notation.decimal_comma) for cell in filled}
    if odd := next((cell for cell in filled if numbers[cell] is None), None):
        raise Problem(_("“%(value)s” under %(column)s is not a number."), value=odd[:60], column=label)
    matches = filter(None, (_QUANTITY.fullmatch(_normal(cell)) for cell in numbers))
    units = {_unit(match) for match in matches}
    if len(units) > 1 and not any(after for _before, after in units):
        units.discard(("", ""))  # people write the currency once. Any other ending may be a scale
    if len({(before, after.removesuffix("s") or after) for before, after in units}) > 1:
        raise Problem(_("The figures under %(column)s are in different units."), column=label)
    return Column([numbers.get(cell) for cell in cells], *max(units, default=("", "")))


def _unit(match: re.Match[str]) -> tuple[str, str]:
    """What stands before the figure, and after it. A currency counts as before."""
    before, after = (match["before"] or "").strip(), match["after"].strip()
    if after in _CURRENCIES and not before:
        return _CURRENCIES[after], ""
    return _CURRENCIES.get(before, before), after


def _normal(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell[:_LONGEST]).replace("−", "-").strip()


def _digits(match: re.Match[str]) -> str:
    return re.sub("[ ']", "", match["digits"])
