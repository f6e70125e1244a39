"""Keeps apart the neighbours in a line that would otherwise read as one figure."""

import re
from collections.abc import Iterable
from itertools import groupby

from search.parsers.richtext.runs import Run

GAP = "\x1f"  # becomes a space where its neighbours would run together, as 1 and 3/4 would
_NEEDED_GAP = re.compile(rf"(?<=[\w)\].,%!]){GAP}+(?=[\w(\[√∑∏∫]|[.,]\d)")
_ORDINAL_ENDINGS = frozenset("st nd rd th er re e ère ème o a º ª".split())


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
