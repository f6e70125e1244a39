"""Error attribution. The stage at fault is the one whose edit brought the answer to what it ended as.

People try things that lead nowhere, and polish an answer once it is right. So neither the first edit nor the last is
taken at its word. The blame goes to the step that brought in the final answer's first new fact or, if it has none,
that rid it of most. A pin or a grade that only draws other words from the passage that was first anyway shows no fault
in the evidence: the answer took the wrong excerpt.
"""

from collections.abc import Sequence, Set
from itertools import pairwise

from search.core import edits as v
from search.core.answer import Sentence
from search.core.record import AppliedEdit, Record
from search.text.terms import terms

_MIN_OVERLAP = 0.6  # of a sentence's words, beyond the question's, that an answer has if it says the same

Step = tuple[Record, Record, list[AppliedEdit]]  # the versions before and after some edits


def stage_at_fault(versions: Sequence[Record]) -> v.Stage | None:
    """`versions` run from the first to the last. None if the edits that stand left the answer as it was."""
    standing = {applied.id for applied in versions[-1].edits}
    # A version with an edit that was undone later is a detour.
    path = [versions[0], *(version for version in versions[1:] if {edit.id for edit in version.edits} <= standing)]
    steps = [(old, new, made) for old, new in pairwise(path) if (made := _new_edits(old, new))]
    substantial = [step for step in steps if not all(isinstance(applied.edit, v.Restyle) for applied in step[2])]
    if not substantial:
        return "answer" if steps else None
    first, last = substantial[0][0], substantial[-1][1]
    asked = set(terms(first.plan.standalone)) if first.plan else set()
    # What the user had to write for themselves comes first: no search had brought it.
    for sentence in sorted(last.sentences, key=lambda candidate: not _is_own_fact(candidate, substantial, asked)):
        if step := _introducing_step(sentence, substantial, asked):
            return _stage_behind(step, substantial, {citation.passage for citation in sentence.citations})
    if not (lost := _answer_terms(first) - _answer_terms(last)):
        return None
    step = max(substantial, key=lambda step: len(lost & _answer_terms(step[0]) - _answer_terms(step[1])))
    named = {applied.passage.id for applied in step[2] if applied.passage}
    return _stage_behind(step, substantial, named & {item.passage.id for item in step[1].kept if item.vouched})


def _stage_behind(step: Step, steps: Sequence[Step], sources: Set[int]) -> v.Stage:
    """`sources` are the passages that the step made the answer draw on."""
    stage = _stage_of_step(*step)
    # The ranking as the search gave it, before a correction can have put the right passage first.
    found = next(old for old, _, _ in steps if old.edits_of("plan") == step[0].edits_of("plan"))
    was_first = any(item.passage.id in sources for item in found.kept[:1])
    return "answer" if stage == "evidence" and was_first else stage


def _introducing_step(sentence: Sentence, steps: Sequence[Step], asked: Set[str]) -> Step | None:
    """The step after which the answer has said it ever since. None if it always did."""
    own = set(terms(sentence.text)) - asked
    return next((step for step in reversed(steps) if len(own & _answer_terms(step[0])) < _MIN_OVERLAP * len(own)), None)


def _is_own_fact(sentence: Sentence, steps: Sequence[Step], asked: Set[str]) -> bool:
    step = _introducing_step(sentence, steps, asked)
    return bool(step and any(applied.id == sentence.edit for applied in step[2]))


def _new_edits(old: Record, new: Record) -> list[AppliedEdit]:
    known = {applied.id for applied in old.edits}
    return [applied for applied in new.edits if applied.id not in known and not isinstance(applied.edit, v.Rate)]


def _answer_terms(record: Record) -> set[str]:
    return set(terms(record.answer))


def _stage_of_step(old: Record, new: Record, made: Sequence[AppliedEdit]) -> v.Stage:
    """Of edits to several stages at once, the one that the answer's new sentences came through."""
    stages = {applied.edit.stage for applied in made}
    if len(stages) == 1:
        return stages.pop()
    said = {sentence.text for sentence in old.sentences}
    fresh = [sentence for sentence in new.sentences if sentence.text not in said]
    cited = {citation.passage for sentence in fresh for citation in sentence.citations}
    listed, kept = {item.passage.id for item in old.evidence or ()}, {item.passage.id for item in old.kept}
    brought = [item for item in new.kept if item.passage.id in cited - kept]
    if "plan" in stages and any(
        item.subqueries and not (item.vouched and item.passage.id in listed) for item in brought
    ):
        return "plan"
    if "evidence" in stages and brought:
        return "evidence"
    return next(stage for stage in reversed(v.STAGES) if stage in stages)
