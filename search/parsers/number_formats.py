"""A cell's value as a spreadsheet shows it under its number format."""

import datetime
import re
from decimal import ROUND_HALF_UP, Context, Decimal

from openpyxl.styles.numbers import is_date_format, is_timedelta_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel
from openpyxl.utils.escape import unescape

_CURRENCY = re.compile(r"\[\$([^\]-]*)[^\]]*\]")
_DECORATION = re.compile(r"\[[^\]]*\]|[_*].|[\\\"]")
_NUMBER = re.compile(r"([^#0?]*)([#0,]+)(?:\.(0*)(#*))?([^#0?]*)")


def format_cell(value: object, number_format: str | None, date1904: bool = False) -> str:
    """A cell's text. Dates are written year first, whatever their format, since that order reads only one way."""
    match value:
        case bool():
            return str(value).upper()
        case int() | float() if is_date_format(number_format):
            epoch = MAC_EPOCH if date1904 else WINDOWS_EPOCH
            return format_cell(from_excel(value, epoch, is_timedelta_format(number_format)), None)
        case int() | float():
            return _number(Decimal(f"{value:.15g}" if isinstance(value, float) else value), number_format or "")
        case datetime.datetime():
            return f"{value.date()} {format_cell(value.time(), None)}".removesuffix(" 00:00")
        case datetime.time():
            return value.isoformat("seconds" if value.second else "minutes")
        case datetime.timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            sign = "-" if value.days < 0 else ""
            return f"{sign}{minutes // 60}:{minutes % 60:02}:{seconds:02}".removesuffix(":00")
    return unescape(str(value)).strip()


def _number(value: Decimal, number_format: str) -> str:
    """Apply a format's decimals, grouping, leading zeros, percent sign and unit. Other formats give the bare number."""
    pattern = _NUMBER.fullmatch(_DECORATION.sub("", _CURRENCY.sub(r"\1", number_format.split(";")[0])))
    if not pattern or pattern[2].endswith(","):
        return f"{value:f}"
    prefix, whole, fixed, optional, suffix = pattern.groups("")
    if "%" in suffix and '"%' not in number_format and "\\%" not in number_format:
        value *= 100
    rounded = abs(value).quantize(Decimal(1).scaleb(-len(fixed + optional)), context=Context(400, ROUND_HALF_UP))
    integer, _, decimals = format(rounded, ",f" if "," in whole else "f").partition(".")
    digits = f"{integer.zfill(whole.count('0'))}.{decimals.rstrip('0').ljust(len(fixed), '0')}".rstrip(".")
    sign = "-" if value < 0 else ""
    return f"{sign}{prefix.lstrip()}{digits}{suffix.rstrip()}"
