"""Rounded figures. “Nearly 8,000” is borne out by 7,800, and “over 8,000” is not."""

import re
from collections.abc import Set
from decimal import Decimal

from search.text.numbers import number_spans, offered_numbers

_MOST_OFF = Decimal("0.1")  # of the rounded figure
_HEDGE = re.compile(
    r"(?:(?P<above>\b(?:just )?(?:over|more than) |超过|逾)|(?P<below>\b(?:nearly|almost|just under) |[将接]?近)"
    r"|\b(?:about|around|roughly|approximately|some) |大?约)(?P<currency>[$€£¥]?)\Z",
    re.IGNORECASE,
)


def unrounded(sentence: str, known: Set[Decimal]) -> str:
    """With each hedged figure replaced by the known one that it rounds."""
    for start, end in reversed(number_spans(sentence)):
        stated = offered_numbers(sentence[start:end])
        if len(stated) != 1 or stated <= known or not (hedge := _HEDGE.search(sentence, 0, start)):
            continue
        (figure,) = stated
        last_digit = Decimal(10) ** int(figure.normalize().as_tuple().exponent)
        reach = min(last_digit if hedge["above"] or hedge["below"] else last_digit / 2, _MOST_OFF * figure)
        low, high = figure - (0 if hedge["above"] else reach), figure + (0 if hedge["below"] else reach)
        if near := sorted(number for number in known if low < number < high):
            exact = min(near, key=lambda number: abs(number - figure))
            sentence = f"{sentence[: hedge.start()]}{hedge['currency']}{exact.normalize():,f}{sentence[end:]}"
    return sentence
