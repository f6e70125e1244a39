"""Dates, times and durations under a spreadsheet's number format."""

import datetime
from collections.abc import Sequence

from search.text.numbers import MONTHS

CODE = r"(?i:y+|m+|d+|h+|s+(?:\.0+)?|a{3,4}|e+(?![+-])|\[(?:h+|m+|s+)\](?:\.0+)?|am/pm|a/p|上午/下午)"
EPOCH = datetime.datetime(1899, 12, 30)

_DAYS_TO_1904 = 1462
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
_HALF_DAYS = ("am/pm", "a/p", "上午/下午")
_SECONDS_IN = {"h": 3600, "m": 60, "s": 1}


def format_date(pieces: Sequence[tuple[str, bool]], days: float, date1904: bool) -> str:
    """`pieces` are the format's codes and literal texts, each with whether it is a code.

    A whole date is written year first, since a format's order changes with the reader's country. A part of one, such
    as a month, and a time are written as the format has them.
    """
    codes = _with_minutes([text.lower() for text, is_code in pieces if is_code])
    is_duration = any(code.startswith("[") for code in codes)
    places = min(max(len(code.partition(".")[2]) for code in codes), 3)
    elapsed = datetime.timedelta(seconds=round((abs(days) if is_duration else days) * 86400, places))
    moment = EPOCH + elapsed + datetime.timedelta(_DAYS_TO_1904 if date1904 else 1 <= days < 60)  # no 29 February 1900
    units = {code[0] for code in codes if code not in ("ddd", "dddd")}
    if units >= {"m", "d"} and units & {"y", "e"}:
        return _year_first(moment, units)
    has_half_days = any(code in _HALF_DAYS for code in codes)
    parts = (_duration(code, elapsed) if code[0] == "[" else _part(code, moment, has_half_days) for code in codes)
    return "-" * (is_duration and days < 0) + "".join(next(parts) if is_code else text for text, is_code in pieces)


def _with_minutes(codes: list[str]) -> list[str]:
    """`m` is the minute after an hour or before a second, and is then renamed `n`. Elsewhere it is the month."""
    units = ["", *(code.lstrip("[")[0] for code in codes), ""]
    return [
        "n" * len(code) if code in ("m", "mm") and (before == "h" or after == "s") else code
        for before, code, after in zip(units, codes, units[2:], strict=False)
    ]


def _year_first(moment: datetime.datetime, units: set[str]) -> str:
    if "h" not in units:
        return moment.date().isoformat()
    return moment.isoformat(" ", "seconds" if "s" in units and moment.second else "minutes").removesuffix(" 00:00")


def _duration(code: str, elapsed: datetime.timedelta) -> str:
    count = int(elapsed.total_seconds()) // _SECONDS_IN[code[1]]
    return f"{count:0{code.index(']') - 1}}{_decimals(code, elapsed.microseconds)}"


def _decimals(code: str, microseconds: int) -> str:
    _seconds, point, zeros = code.partition(".")
    return point + f"{microseconds:06}"[: len(zeros)]


def _part(code: str, moment: datetime.datetime, has_half_days: bool) -> str:
    if code in _HALF_DAYS:
        return code.upper().split("/")[moment.hour >= 12]
    unit, width = code[0], len(code.partition(".")[0])
    if unit in "ye":
        return f"{moment.year % 100:02}" if code in ("y", "yy") else str(moment.year)
    if unit == "a":
        return "星期" * (width > 3) + "一二三四五六日"[moment.weekday()]
    if unit in "md" and width > 2:
        name = MONTHS[moment.month - 1].title() if unit == "m" else _WEEKDAYS[moment.weekday()]
        return name if width == 4 else name[:3]
    hour = (moment.hour % 12 or 12) if has_half_days else moment.hour
    number = {"m": moment.month, "d": moment.day, "h": hour, "n": moment.minute, "s": moment.second}[unit]
    return f"{number:0{min(width, 2)}}{_decimals(code, moment.microsecond)}"
