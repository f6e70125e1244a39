"""What differs between two versions of a run."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

from search.core.passage import Passage
from search.core.record import Record

Fate = Literal["same", "added", "removed"]


@dataclass(frozen=True)
class Line:
    fate: Fate
    text: str
    origin: str = ""


@dataclass(frozen=True)
class Shift:
    """A passage's place before and after. None is not to be listed."""

    passage: Passage
    before: int | None
    after: int | None
    was_kept: bool
    kept: bool


@dataclass(frozen=True)
class Changes:
    plan: list[Line]
    evidence: list[Shift]  # only those that moved, or crossed the line
    answer: list[Line]

    @property
    def plan_changed(self) -> bool:
        return any(line.fate != "same" for line in self.plan)

    @property
    def answer_changed(self) -> bool:
        return any(line.fate != "same" for line in self.answer)

    @property
    def new_sentences(self) -> list[str]:
        return [line.text for line in self.answer if line.fate == "added"]

    @property
    def crossed(self) -> list[Shift]:
        return [shift for shift in self.evidence if shift.kept != shift.was_kept]


def between(old: Record, new: Record) -> Changes:
    plans = ([(one.plan.query(step), "") for step in one.plan.subqueries] if one.plan else [] for one in (old, new))
    answers = ([(sentence.text, str(sentence.origin)) for sentence in one.sentences] for one in (old, new))
    return Changes(_lines(*plans), _shifts(old, new), _lines(*answers))


def _lines(old: Sequence[tuple[str, str]], new: Sequence[tuple[str, str]]) -> list[Line]:
    lines: list[Line] = []
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        lines += (Line("same" if kind == "equal" else "removed", *each) for each in old[start:end])
        lines += (Line("added", *each) for each in new[new_start:new_end] if kind != "equal")
    return lines


def _shifts(old: Record, new: Record) -> list[Shift]:
    """By their words, since a new index gives passages new ids."""
    before, after = (
        {
            (item.passage.document, item.passage.text): (at, item)
            for at, item in enumerate(one.evidence or ())
            if not item.deleted
        }
        for one in (old, new)
    )
    shifts = []
    for key, (_, item) in (after | before | after).items():
        (was, then), (now, current) = before.get(key, (None, None)), after.get(key, (None, None))
        shift = Shift(item.passage, was, now, bool(then and then.kept), bool(current and current.kept))
        if (was, shift.was_kept) != (now, shift.kept):
            shifts.append(shift)
    return shifts
