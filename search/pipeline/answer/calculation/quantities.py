"""A column's cells as values that can be ordered and added up."""

import datetime
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from search.messages import Problem
from search.messages import gettext_noop as _
from search.text.dates import parse_date

Value = Decimal | datetime.date

_SCALES = {"k": 10**3, "K": 10**3, "M": 10**6, "bn": 10**9, "万": 10**4, "亿": 10**8}
_QUANTITY = re.compile(
    r"(?P<open>\()?(?P<sign>[-+])? ?(?P<before>[^\w\s().,+-]|[A-Z]{1,3}\$|(?:USD|EUR|GBP|CNY|RMB|CHF|NOK|kr) ?)? ?"
    r"(?P<inner_sign>-)?(?P<digits>\d{1,3}(?:[ ']\d{3}){1,6}(?:[.,]\d{1,12})?|\d[\d.,]{0,30}(?<![.,]))"
    rf"(?P<scale>(?:{'|'.join(_SCALES)})(?![A-Za-z]))? ?(?P<after>[^\d()]{{0,20}})(?(open)\))"
)
_WITH_POINT = re.compile(r"(?:\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d+)?")
_WITH_COMMA = re.compile(r"(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?")
_BLANK = re.compile(r"[-–—/]*|n/?a|none|null|无", re.IGNORECASE)
_LOOKS_LIKE_DATE = re.compile(r"\d[-/年]\d|\d\.\d\d?\.\d|[A-Za-z]{3}.*\d{4}")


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


def read_column(label: str, cells: Sequence[str]) -> Column:
    """Numbers of one unit, or dates. Raises Problem at a cell that is neither, since to skip it would be wrong."""
    texts = [unicodedata.normalize("NFKC", cell).replace("−", "-").strip() for cell in cells]
    filled = [text for text in texts if not is_blank(text)]
    if filled and all(map(_LOOKS_LIKE_DATE.search, filled)):
        return Column([None if is_blank(text) else parse_date(text) for text in texts])
    matches = {text: match for text in filled if (match := _QUANTITY.fullmatch(text))}
    digits = {text: re.sub("[ ']", "", match["digits"]) for text, match in matches.items()}
    has_point = all(map(_WITH_POINT.fullmatch, digits.values()))
    notation = _WITH_POINT if has_point or not all(map(_WITH_COMMA.fullmatch, digits.values())) else _WITH_COMMA
    if odd := next((text for text in filled if not notation.fullmatch(digits.get(text, ""))), None):
        raise Problem(_("“%(value)s” under %(column)s is not a number."), value=odd[:60], column=label)
    units = {((match["before"] or "").strip(), match["after"].strip()) for match in matches.values()} - {("", "")}
    if len({(before, after.removesuffix("s")) for before, after in units}) > 1:
        raise Problem(_("The figures under %(column)s are in different units."), column=label)

    def number(text: str) -> Decimal:
        match, plain = matches[text], digits[text].replace("," if has_point else ".", "").replace(",", ".")
        is_negative = match["open"] or "-" in (match["sign"], match["inner_sign"])
        return Decimal(plain) * _SCALES.get(match["scale"], 1) * (-1 if is_negative else 1)

    return Column([None if is_blank(text) else number(text) for text in texts], *max(units, default=("", "")))
