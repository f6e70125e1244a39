"""A text's quantities: its amounts, durations, counts, dates and times, in a form that compares across spellings."""

import re
from dataclasses import dataclass, field
from decimal import Decimal

from search.text.language import UNSPACED
from search.text.numbers import number_spans, offered_numbers
from search.text.stopwords import ENGLISH
from search.text.terms import content_terms
from search.text.values import values

_PERIODS = {
    "minute": "分钟",
    "hour": "小时",
    "day": "天|工作日|自然日|日",
    "week": "周|星期",
    "month": "月",
    "year": "年",
}
_WORD = rf"(?!(?:{'|'.join(sorted(ENGLISH))}|per|each|every)\b)[a-z]+"
_CODE = r"\b(?:USD|EUR|GBP|CNY|RMB)\b"
_UNITS = {
    "money": rf" ?(?:{_CODE}|(?:dollar|euro|pound|yuan)s?\b|[美欧]?元|块|€)",
    "percent": r" ?(?:%|％|per ?cent\b)",
    **{name: rf"[ -]?(?:{_WORD} ){{0,2}}?{name}s?\b| ?个?(?:{chinese})" for name, chinese in _PERIODS.items()},
}
_UNIT = re.compile(
    "|".join(f"(?P<{name}>{pattern})" for name, pattern in _UNITS.items())
    + rf"|(?P<counted>[ -]{_WORD}| ?个?[{UNSPACED}])",
    re.IGNORECASE,
)
_CURRENCY_BEFORE = re.compile(rf"(?:[$€£¥￥]|{_CODE}) ?\Z")
_TIME = re.compile(r"(?<!\d)\d\d?:\d\d(?!\d)")
_LIST_NUMBER = re.compile(r"^\s*\d{1,3}(?:[.)] |、)")
_YEAR = re.compile(r"(?:19|20)\d\d")


@dataclass(frozen=True)
class Quantity:
    numbers: frozenset[Decimal]  # a date or a time has several
    unit: str  # "money", "percent", a period, "date", "time of day", the stem of what is counted, or none
    text: str = field(compare=False)

    @property
    def dimension(self) -> str:
        return "duration" if self.unit in _PERIODS else self.unit


def quantities(sentence: str) -> list[Quantity]:
    """In order. A list item's number is none, and neither is a year by itself."""
    sentence = _LIST_NUMBER.sub("", sentence)
    dates = (value for value in values(sentence) if value.kind == "date" and not value.text.isdigit())
    units = {(date.start, date.end): "date" for date in dates} | {
        time.span(): "time of day" for time in _TIME.finditer(sentence)
    }
    found = {
        start: Quantity(offered_numbers(sentence[start:end]), unit, sentence[start:end].rstrip("."))
        for (start, end), unit in units.items()
    }
    taken = {at for start, end in units for at in range(start, end)}
    for start, end in number_spans(sentence):
        if start not in taken and (quantity := _with_unit(sentence, start, end)):
            found[start] = quantity
    return [found[start] for start in sorted(found)]


def _with_unit(sentence: str, start: int, end: int) -> Quantity | None:
    number = sentence[start:end]
    if currency := _CURRENCY_BEFORE.search(sentence, max(0, start - 5), start):
        return Quantity(offered_numbers(number), "money", currency[0] + number)
    after = _UNIT.match(sentence, end)
    if after and after.lastgroup in _UNITS:
        return Quantity(offered_numbers(number), after.lastgroup, number + after[0])
    if _YEAR.fullmatch(number):
        return None
    counted = after[0] if after else ""
    return Quantity(offered_numbers(number), "".join(content_terms(counted)), number + counted)
