"""The diff between two versions of a run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal, TypeVar

from search.core.passage import Passage
from search.core.record import Record
from search.runs.presentation.outline import once_each

DiffKind = Literal["same", "added", "removed"]
Item = TypeVar("Item")


@dataclass(frozen=True)
class Line:
    fate: DiffKind
    text: str


@dataclass(frozen=True)
class SentenceLine(Line):
    origin: str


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
    answer: list[SentenceLine]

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
    plans = ([one.plan.query(step) for step in one.plan.subqueries] if one.plan else [] for one in (old, new))
    answers = ([(said.sentence.text, said.sentence.origin) for said in once_each(one)] for one in (old, new))
    return Changes(
        plan=[Line(fate, query) for fate, query in diff(*plans)],
        evidence=_shifts(old, new),
        answer=[SentenceLine(fate, text, origin) for fate, (text, origin) in diff(*answers)],
    )


def diff(old: Sequence[Item], new: Sequence[Item]) -> Iterator[tuple[DiffKind, Item]]:
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        yield from (("same" if kind == "equal" else "removed", item) for item in old[start:end])
        yield from (("added", item) for item in new[new_start:new_end] if kind != "equal")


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
