"""Rounded figures. “Nearly 8,000” is borne out by 7,800, and “over 8,000” is not."""

import re
from collections.abc import Set
from decimal import Decimal

from search.text.numbers import number_spans, offered_numbers

_MOST_OFF = Decimal("0.1")  # of the rounded figure
_REACH = 20  # characters before a figure, in which its hedge is looked for
_HEDGE = re.compile(
    r"(?:(?P<above>\b(?:just )?(?:over|more than) |超过|逾)"
    r"|(?P<below>\b(?:nearly|almost|just under) |[将接]?(?<![最附])近)"
    r"|\b(?:about|around|roughly|approximately|some) |大?(?<![预合签续违条])约)(?P<currency>[$€£¥]?)\Z",
    re.IGNORECASE,
)
_LIMIT = re.compile(
    r"(?:\b(?:over|above|under|below|than|up to|least|most|exceed\w*|within) "
    r"|超过|[高低多少]于|至少|最[多高低]|满)[$€£¥]?\Z",
    re.IGNORECASE,
)
_YEAR = re.compile(r"1\d{3}|20\d\d")


def roundable_numbers(text: str) -> frozenset[Decimal]:
    """Not years, and not limits: “over $500” misstates a rule for expenses over $540."""
    spans = (span for span in number_spans(text) if not _LIMIT.search(text, max(0, span[0] - _REACH), span[0]))
    figures = (text[start:end] for start, end in spans)
    return frozenset().union(*(offered_numbers(figure) for figure in figures if not _YEAR.fullmatch(figure)))


def unrounded(sentence: str, stated: Set[Decimal], roundable: Set[Decimal]) -> str:
    """With each hedged figure that the sources do not state replaced by the one that it rounds."""
    for start, end in reversed(number_spans(sentence)):
        values, hedge = offered_numbers(sentence[start:end]), _HEDGE.search(sentence, max(0, start - _REACH), start)
        if not hedge or len(values) != 1 or values <= stated:
            continue
        (figure,) = values
        last_digit = Decimal(10) ** int(figure.normalize().as_tuple().exponent)
        reach = min(last_digit if hedge["above"] or hedge["below"] else last_digit / 2, _MOST_OFF * figure)
        low, high = figure - (0 if hedge["above"] else reach), figure + (0 if hedge["below"] else reach)
        if near := sorted(number for number in roundable if low < number < high):
            exact = min(near, key=lambda number: abs(number - figure))
            sentence = f"{sentence[: hedge.start()]}{hedge['currency']}{exact.normalize():,f}{sentence[end:]}"
    return sentence
