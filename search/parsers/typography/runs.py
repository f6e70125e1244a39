"""Runs of formatted text, and the plain text that says what they show."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from search.parsers.typography.superscripts import subscript, superscript
from search.parsers.unread import Omission, Unread

MIN_RAISE = 4  # in half points. Less than that only lines text up with its neighbours
OBJECT_MARK = "[…]"  # stands for an object within a sentence, such as an old equation
GAP = "\x1f"  # becomes a space where its neighbours would run together, as 1 and 3/4 would

_NEEDED_GAP = re.compile(rf"(?<=[\w)\].,%!]){GAP}+(?=[\w(\[√∑∏∫]|[.,]\d)")
_ONE_FIGURE = re.compile(rf"\d[.,]?{GAP}\d|\d{GAP}[.,]\d")
_CLOSING = re.compile(r"[.,;:!?)\]](?!\w)")
_ORDINAL_ENDINGS = frozenset("st nd rd th er re e ère ème o a º ª".split())


class Run(NamedTuple):
    text: str
    position: int = 0  # above the baseline if positive, below it if negative
    bold: bool = False
    struck: bool = False

    @property
    def side(self) -> int:
        return (self.position > 0) - (self.position < 0)


def plain_text(runs: Iterable[Run]) -> str:
    """Programs cut runs anywhere, so neighbours are joined first: an exponent, or a pair of surrogates, is one."""
    parts = []
    for side, neighbours in groupby(runs, lambda run: run.side):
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


def struck_gap(before: str, struck: str, after: str) -> str:
    """What stands for struck-out text: a space if it held two words or two figures apart, and else nothing.

    Unlike hidden text and tracked deletions it takes room on the page, where nobody reads 12~~old~~60 as 1260.
    """
    parts_figures = struck and _ONE_FIGURE.search(before[-2:] + GAP + after[:2])
    parts_words = struck != struck.strip() and not _CLOSING.match(after)
    return " " if parts_figures or parts_words else ""


def drop_struck(runs: Iterable[Run]) -> list[Run]:
    """Run for run, of which none may be empty. A figure and its exponent stay apart without a gap."""
    stretches = [list(group) for _key, group in groupby(runs, lambda run: None if run.struck else run.side)]
    kept: list[Run] = []
    before, side = "", 0
    for stretch, following in pairwise([*stretches, [Run("")]]):
        text = "".join(run.text for run in stretch)
        if stretch[0].struck:
            after = "".join(run.text for run in following)
            text = struck_gap(before if following[0].side == side else "", text, after)
            kept += [Run(text), *[Run("")] * (len(stretch) - 1)]
        else:
            kept += stretch
            before, side = before if stretch[0].side == side else "", stretch[0].side
        before = (before + text)[-2:]
    return kept


def has_struck_text(runs: Iterable[Run]) -> bool:
    return any(run.struck and run.text.strip() for run in runs)


def shown_text(runs: Iterable[Run]) -> str:
    return close_gaps(plain_text(mark_powers(drop_struck(run for run in runs if run.text)))).strip()


def shown_run(runs: Sequence[Run], unread: Unread) -> Run:
    """The runs as one. What it lacks of them is counted."""
    if has_struck_text(runs):
        unread.add(Omission.STRUCK)
    text = unread.mark_symbols(shown_text(runs))
    if not text.replace(OBJECT_MARK, "").strip():
        return Run("")
    return Run(text, bold=all(run.bold for run in runs if run.text.strip() and not run.struck))
