"""Tells a table's figures from its words. A cell of words may wrap, but a figure on a new line starts a new row."""

import re

from search.parsers.tables import is_value

_AMOUNT = re.compile(
    r"(?:[A-Z]{2,3}\W? ?|Rs\.? ?|kr\.? ?)?[^\w\s]{0,2} ?\d[\d.,'’ ]*(?:[^\W\d]{1,5}\.?|[^\w\s])?[⁰¹²³⁴-⁹]*"
)


def is_figure(text: str) -> bool:
    """Whether the text is a number or a date, or an amount with its unit or currency."""
    return is_value(text) or (len(text) < 30 and bool(_AMOUNT.fullmatch(text)))
