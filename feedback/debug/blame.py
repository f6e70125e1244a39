"""Which stage was at fault: the one whose edit brought the answer to what it ended as.

People try things that lead nowhere, and polish an answer once it is right. So neither the first edit nor the last is
taken at its word. Each step is credited with how much of the final answer's new wording it brought in.
"""

from collections.abc import Sequence
from itertools import pairwise

from search.edits import vocabulary as v
from search.pipeline.types import Applied, Record
from search.text.terms import terms

_FOR_LOSING = 0.25  # the credit for ridding the answer of what it finally lacks, against 1 for bringing in the new


def stage_at_fault(versions: Sequence[Record]) -> v.Stage | None:
    """`versions` run from the first to the last. None if the edits that stand left the answer as it was."""
    standing = {each.id for each in versions[-1].edits}
    # A version with an edit that was undone later is a detour.
    path = [versions[0], *(each for each in versions[1:] if {edit.id for edit in each.edits} <= standing)]
    steps = [(old, new, made) for old, new in pairwise(path) if (made := _made(old, new))]
    substantial = [step for step in steps if not all(isinstance(each.edit, v.Restyle) for each in step[2])]
    if not substantial:
        return "answer" if steps else None
    first, last = _wording(substantial[0][0]), _wording(substantial[-1][1])
    gained, lost = last - first, first - last

    def progress(record: Record) -> float:
        wording = _wording(record)
        return len(gained & wording) / (len(gained) or 1) + _FOR_LOSING * len(lost - wording) / (len(lost) or 1)

    if not (gained or lost):
        return None
    return _culprit(*max(substantial, key=lambda step: progress(step[1]) - progress(step[0])))


def _made(old: Record, new: Record) -> list[Applied]:
    known = {each.id for each in old.edits}
    return [each for each in new.edits if each.id not in known and not isinstance(each.edit, v.Rate)]


def _wording(record: Record) -> set[str]:
    return set(terms(record.answer))


def _culprit(old: Record, new: Record, made: Sequence[Applied]) -> v.Stage:
    """Of edits to several stages at once, the one that the answer's new sentences came through."""
    stages = {each.edit.stage for each in made}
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
