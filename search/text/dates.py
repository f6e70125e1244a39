"""Date parsing: as people write dates, and as files' metadata states them."""

import datetime
import re
from collections.abc import Iterable

from dateutil import parser

from search.messages import Problem
from search.messages import gettext_noop as _

_YEAR_FIRST = re.compile(r"\d{4}(?:[-/.](\d\d?))?")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.]\d\d")
_METADATA_DATE = re.compile(r"(?:D:)?(\d{4})(?:[-/.年](\d\d?)[-/.月](\d\d?)|(\d\d)(\d\d))")
_CHINESE_MARK = re.compile(r"\s*[年月]\s*")


def is_day_first(dates: Iterable[str]) -> bool | None:
    """As those of a column show that can be read in only one way. None if they do not, or disagree."""
    pairs = [(int(match[1]), int(match[2])) for date in dates if (match := _YEAR_LAST.match(date.strip()))]
    orders = {first > second for first, second in pairs if max(first, second) > 12}
    return orders.pop() if len(orders) == 1 else None


def parse_date(written: str, day_first: bool | None = None) -> datetime.date:
    """A missing month or day is the first. Where day and month could be either way round, it does not guess."""
    text = _CHINESE_MARK.sub("-", written.strip()).rstrip("-日号 ")[:64]
    year_first = _YEAR_FIRST.match(text)
    orders = [False] if year_first else [False, True] if day_first is None else [day_first]
    try:
        dates = {
            parser.parse(text, default=datetime.datetime(1, 1, 1), dayfirst=order, ignoretz=True).date()
            for order in orders
        }
    except (ValueError, ArithmeticError):
        dates = set()
    if len(dates) > 1:
        raise Problem(_("The date “%(date)s” can be read in two ways. Write it as YYYY-MM-DD."), date=written[:64])
    if not dates or min(dates).year == 1 or (year_first and int(year_first[1] or 0) > 12):
        raise Problem(_("“%(date)s” is not a date. Write it as YYYY-MM-DD."), date=written[:64])
    return dates.pop()


def metadata_date(stated: object) -> datetime.date | None:
    """A whole date with its year first. Other orders are ambiguous, and an epoch means that the clock was not set."""
    match = _METADATA_DATE.match(str(stated).strip())
    if not match:
        return None
    try:
        date = datetime.date(*(int(part) for part in match.groups() if part))
    except ValueError:
        return None
    unset = date.year < 1000 or (date.year in (1601, 1900, 1904, 1970, 1980) and (date.month, date.day) == (1, 1))
    return None if unset else date
