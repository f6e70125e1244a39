"""Runs of formatted text, and the plain text that says what they show."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from search.parsers.superscripts import subscript, superscript

MIN_RAISE = 4  # in half points. Less than that only lines text up with its neighbours


class Run(NamedTuple):
    text: str
    position: int = 0  # above the baseline if positive, below it if negative
    bold: bool = False
    struck: bool = False


def plain_text(runs: Iterable[Run]) -> str:
    """Programs cut runs anywhere, so neighbours are joined first: an exponent, or a pair of surrogates, is one."""
    parts = []
    for side, neighbours in groupby(runs, lambda run: (run.position > 0) - (run.position < 0)):
        text = "".join(run.text for run in neighbours)
        text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
        parts.append(superscript(text) if side > 0 else subscript(text) if side < 0 else text)
    return "".join(parts)
