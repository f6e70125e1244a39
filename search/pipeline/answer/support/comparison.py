"""A comparison's conclusion, such as “So Cedar is the cheaper plan”.

No source says it, and no small model can tell whether it follows. So code compares a figure from each thing's source,
where it is plain which figures are meant.
"""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from search.pipeline.answer.support.claims import Claim
from search.pipeline.answer.support.contrasts import is_negated
from search.pipeline.answer.support.premises import Line, Sources, Subject
from search.text.content_words import content_words
from search.text.numbers import number_spans, offered_numbers

_COMPARATIVE = re.compile(
    r"(?P<year_less>\b(?:older|earlier)\b|(?<=[a-z] )first(?=[.,:?]|\Z|.{1,80} or )|[更较]早)"
    r"|(?P<year_more>\b(?:newer|younger|more recent(?:ly)?)\b|[更较]晚)"
    r"|(?P<price_less>\b(?:cheaper|less expensive|costs less)\b|[更较]便宜|价格更低)"
    r"|(?P<price_more>\b(?:dearer|more expensive|costs more)\b|[更较]贵|价格更高)"
    r"|(?P<size_less>\b(?:smaller|shorter|lighter)\b|[更较][小短轻矮])"
    r"|(?P<size_more>\b(?:larger|bigger|taller|(?<!no )(?<!any )longer|deeper|heavier)\b|[更较][大长高深重])"
)
_MOST_NEW = 0.3  # the share of a conclusion's terms that may be in neither the question nor the sources
_FILLER = content_words("therefore thus not one two makes 两者 因此 所以")
_CLAUSE_END = re.compile("[,;，；]")
_AGAINST = re.compile(r"\bthan\b|比")
_YEAR = re.compile(r"1\d{3}|20\d\d")
_AGE = re.compile(r"\baged? \d|\d[- ]years?[- ]old|\d岁")
_PERIOD = re.compile(r"(?:\ba |\bper |/)(hour|day|week|month|year)|(hour|dai|week|month|year|annual)ly|每([天周月年])")
_UNIT = re.compile(r"(?!st|nd|rd|th) ?((?:square |sq )?[a-z]+|(?:平方|公)?[一-鿿])")


class Comparison(NamedTuple):
    lines: Sequence[Line] = ()  # that have the two figures. With none, it could not be worked out
    holds: bool = False


class _Figure(NamedTuple):
    value: Decimal
    measure: str  # year, price or size
    unit: str
    line: Line


def compare(claim: Claim, question: str, sources: Sources) -> Comparison | None:
    """None unless the claim does no more than compare the two things that the question does."""
    comparatives = list(_COMPARATIVE.finditer(claim.text))
    if not (len(comparatives) == 1 and _COMPARATIVE.search(question)):
        return None
    (comparative,), things = comparatives, sources.about(content_words(question))
    lines = [line for thing in things for line in thing.lines]
    known = content_words(f"{question} {comparative[0]}").union(_FILLER, *(line.terms for line in lines))
    new = {term for term in claim.terms - known if not term.isdigit()}
    is_stated = any(comparative[0] in line.text and all(one.terms & line.terms for one in things) for line in lines)
    if not things or is_stated or len(new) > _MOST_NEW * len(claim.terms):
        return None
    unsettled = None if claim.figures else Comparison()
    before = _CLAUSE_END.split(claim.text[: comparative.start()])[-1]
    after = _CLAUSE_END.split(claim.text[comparative.end() :])[0]
    if not (subject := _subject(before, after, things)):
        return unsettled
    (rival,) = (thing for thing in things if thing is not subject)
    measure, direction = str(comparative.lastgroup).split("_")
    own, other = (_figure_of(thing, measure, f"{question} {comparative[0]}", sources) for thing in (subject, rival))
    if not (own and other and own.unit == other.unit and own.value != other.value):
        return unsettled
    figures = {own.value, abs(own.value - other.value)} | ({other.value} if rival.terms & claim.terms else set())
    if not claim.figures <= figures:
        return None
    agrees = (own.value > other.value) == (direction == "more")
    return Comparison([own.line, other.line], agrees != is_negated(f"{before} "))


def _subject(before: str, after: str, things: Sequence[Subject]) -> Subject | None:
    """From the words of its clause on each side of the comparative."""
    named = [thing for thing in things if thing.terms & content_words(before)]
    if not named and not _AGAINST.search(after):  # the cheaper one is Cedar
        named = [thing for thing in things if thing.terms & content_words(after)]
    return named[0] if len(named) == 1 and not _AGAINST.search(before) else None


def _figure_of(thing: Subject, measure: str, asked: str, sources: Sources) -> _Figure | None:
    """The first in the line that suits the question best, unless another there could as well be meant."""
    if not (figures := [figure for line in thing.lines for figure in _figures(line) if figure.measure == measure]):
        return None
    fit = sources.relevance(asked, [figure.line for figure in figures])
    best, *others = (figure for figure in figures if figure.line == max(fit, key=fit.__getitem__))
    is_ambiguous = any(other.unit == best.unit for other in others)
    return None if is_ambiguous or (measure == "year" and _AGE.search(best.line.text)) else best


def _figures(line: Line) -> Iterator[_Figure]:
    period = "".join(match.groups("")) if (match := _PERIOD.search(line.text)) else ""
    for start, end in number_spans(line.text):
        figure, sign = line.text[start:end], line.text[:start][-1:]
        value, word = max(offered_numbers(figure)), match[1] if (match := _UNIT.match(line.text, end)) else ""
        unit = word if word == "m" or content_words(word) else ""
        if sign in tuple("$€£¥") or unit == "元":
            yield _Figure(value, "price", ("¥" if unit == "元" else sign) + period, line)
        elif _YEAR.fullmatch(figure) and unit in ("", "年"):
            yield _Figure(value, "year", "", line)
        elif unit:
            yield _Figure(value, "size", unit, line)
