"""Runs of formatted text, and the plain text that says what they show."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from search.parsers.typography.superscripts import subscript, superscript
from search.parsers.unread import Omission, Unread

MIN_RAISE = 4  # in half points. Less than that only lines text up with its neighbours
OBJECT_MARK = "[…]"  # stands for an object within a sentence, such as an old equation
GAP = "\x1f"  # becomes a space where its neighbours would run together, as 1 and 3/4 would

_NEEDED_GAP = re.compile(rf"(?<=[\w)\].,%!]){GAP}+(?=[\w(\[√∑∏∫]|[.,]\d)")
_ORDINAL_ENDINGS = frozenset("st nd rd th er re e ère ème o a º ª".split())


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


def close_gaps(text: str) -> str:
    return _NEEDED_GAP.sub(" ", text).replace(GAP, "") if GAP in text else text


def mark_powers(runs: Iterable[Run]) -> list[Run]:
    """Letters raised after a figure are its power, unless they make it an ordinal: `2^n`, but `2nd`."""
    marked: list[Run] = []
    for is_raised, group in groupby((run for run in runs if run.text), lambda run: run.position > 0):
        neighbours = list(group)
        if is_raised and marked and marked[-1].text[-1].isdigit():
            text = "".join(run.text for run in neighbours)
            if text.strip().lstrip("-−").isalpha() and text.strip().lower() not in _ORDINAL_ENDINGS:
                neighbours = [neighbours[0]._replace(text=f"^{text}{GAP}", position=0)]
        marked += neighbours
    return marked


def shown_run(runs: Sequence[Run], unread: Unread) -> Run:
    """The runs as one, less what is struck out. Its neighbours stay apart if it kept them so."""
    if any(run.struck and run.text.strip() for run in runs):
        unread.add(Omission.STRUCK)
    kept = [Run(" ") if run.struck else run for run in runs if not run.struck or run.text != run.text.strip()]
    text = unread.mark_symbols(close_gaps(plain_text(mark_powers(kept)))).strip()
    if not text.replace(OBJECT_MARK, "").strip():
        return Run("")
    return Run(text, bold=all(run.bold for run in kept if run.text.strip()))
