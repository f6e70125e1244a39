"""A comparison's conclusion, such as “So Cedar is the cheaper plan”. No source says it, and no small model can tell
whether it follows. So code finds the figure in each thing's source, and compares the two.
"""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from search.pipeline.answer.support.claims import Claim
from search.pipeline.answer.support.contrasts import is_negated
from search.pipeline.answer.support.premises import Line, Sources
from search.text.content_words import content_words
from search.text.numbers import number_spans, offered_numbers

_COMPARATIVE = re.compile(
    r"(?P<year_less>\b(?:older|earlier)\b|(?<=[a-z] )first(?=[.,:?]|\Z)|[更较]早)"
    r"|(?P<year_more>\b(?:newer|younger|more recent(?:ly)?)\b|[更较]晚)"
    r"|(?P<price_less>\b(?:cheaper|less expensive|costs less)\b|[更较]便宜|价格更低)"
    r"|(?P<price_more>\b(?:dearer|more expensive|costs more)\b|[更较]贵|价格更高)"
    r"|(?P<size_less>\b(?:smaller|shorter|lighter)\b|[更较][小短轻矮])"
    r"|(?P<size_more>\b(?:larger|bigger|taller|longer|deeper|heavier)\b|[更较][大长高深重])"
)
_WORD = re.compile(r"[一-鿿]|[^\W一-鿿]+")
_YEAR = re.compile(r"1\d{3}|20\d\d")
_UNIT = re.compile(r"(?!st|nd|rd|th) ?((?:square |sq )?[a-z]+|(?:平方|公)?[一-鿿])")


class Comparison(NamedTuple):
    lines: Sequence[Line]  # that have the two figures
    holds: bool


class _Figure(NamedTuple):
    value: Decimal
    measure: str  # year, price or size
    unit: str
    line: Line


def is_conclusion(claim: Claim, question: str) -> bool:
    return bool(_COMPARATIVE.search(question) and _COMPARATIVE.search(claim.text))


def compare(claim: Claim, question: str, sources: Sources) -> Comparison | None:
    """None unless it makes one comparison, of two things that the question names and that have a source each."""
    comparatives = list(_COMPARATIVE.finditer(claim.text))
    if len(comparatives) != 1 or len(things := sources.about(content_words(question))) != 2:
        return None
    measure, direction = str(comparatives[0].lastgroup).split("_")
    if (subject := _named_first(claim.text, [terms for terms, _ in things])) is None:
        return None
    asked = f"{question} {comparatives[0][0]}"
    own, other = (_likeliest_figure(things[at][1], measure, asked, sources) for at in (subject, 1 - subject))
    if not (own and other and own.unit == other.unit):
        return None
    if not claim.numbers <= {own.value, other.value, abs(own.value - other.value), 2} or own.value == other.value:
        return None
    agrees = (own.value > other.value) == (direction == "more")
    return Comparison([own.line, other.line], agrees != is_negated(claim.text))


def _likeliest_figure(lines: Sequence[Line], measure: str, asked: str, sources: Sources) -> _Figure | None:
    """The first one in the line that suits the question best."""
    if not (figures := [figure for line in lines for figure in _figures(line) if figure.measure == measure]):
        return None
    fit = sources.relevance(asked, [figure.line for figure in figures])
    return max(figures, key=lambda figure: fit[figure.line])


def _named_first(text: str, names: Sequence[frozenset[str]]) -> int | None:
    for word in _WORD.finditer(text):
        said = content_words(text[: word.end()])
        if named := [at for at, terms in enumerate(names) if terms & said]:
            return named[0]
    return None


def _figures(line: Line) -> Iterator[_Figure]:
    for start, end in number_spans(line.text):
        figure, before, after = line.text[start:end], line.text[:start][-1:], line.text[end:]
        value, unit = max(offered_numbers(figure)), match[1] if (match := _UNIT.match(after)) else ""
        if before in tuple("$€£¥") or unit == "元":
            yield _Figure(value, "price", "¥" if unit == "元" else before, line)
        elif _YEAR.fullmatch(figure) and (unit.isascii() or unit == "年"):
            yield _Figure(value, "year", "", line)
        elif unit == "m" or content_words(unit):
            yield _Figure(value, "size", unit, line)
