"""The answers that members have accepted or corrected: one for each question, from its most trusted judge."""

from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass

from feedback.memory import trust
from feedback.memory.similarity import key_of
from feedback.models import Actor, Event
from feedback.training.dataset import HELD_OUT, fold_of
from search.models import Collection, Run
from search.runs.presentation.outline import once_each

KINDS = ("rewrite_sentence", "flag_sentence", "rate")


@dataclass(frozen=True)
class Answered:
    question: str
    good: str
    bad: str = ""  # what was rewritten or flagged
    is_correction: bool = False  # a person wrote it
    weight: float = 1.0
    documents: frozenset[int] = frozenset()  # whose words it may hold
    is_generated: bool = False  # the local model wrote it

    @property
    def key(self) -> str:
        return key_of(self.question)

    @property
    def is_held_out(self) -> bool:
        return fold_of(self.key) in HELD_OUT


def load_answers(collection: Collection, upto: int, hidden: Set[int]) -> list[Answered]:
    """Newest first, without any of which some version listed a `hidden` document."""
    logged = Event.objects.standing().filter(collection=collection, kind__in=KINDS, actor=Actor.PERSON, pk__lte=upto)
    trusted = trust.current(collection, set(logged.exclude(user=None).values_list("user", flat=True).distinct()))
    histories: dict[tuple[int, str], list[Event]] = defaultdict(list)
    for user in (voter for voter in trusted if trusted[voter] >= trust.MEMBER):
        for event in logged.filter(user=user).defer("shown")[: trust.most_judged_queries(trusted[user])]:
            histories[user, key_of(event.query)].append(event)
    by_question: dict[str, Answered] = {}
    for (user, key), events in sorted(histories.items(), key=lambda item: -item[1][0].pk):
        if key in by_question and by_question[key].weight >= trusted[user]:
            continue
        answered = _wanted_answer([event for event in events if event.family == events[0].family], trusted[user])
        if answered and answered.documents.isdisjoint(hidden):
            by_question[key] = answered
    return list(by_question.values())


def _wanted_answer(events: Sequence[Event], weight: float) -> Answered | None:
    """`events` are one person's on one search, newest first. What they wrote comes before what they only accepted."""
    latest, run = events[0], Run.objects.filter(pk=events[0].run_id).first()
    if not run or (latest.kind == "rate" and latest.data["value"] < 0):
        return None
    record, standing = run.record, {event.edit for event in events}
    sentences = [said.sentence for said in once_each(record)]
    whole = "".join(sentence.gap + sentence.text for sentence in sentences).strip()
    written = [sentence.text for sentence in sentences if sentence.edit in standing]
    accepted = [sentence.text for sentence in sentences if sentence.origin == "model"] or [whole]
    good = " ".join(written or (accepted if latest.kind == "rate" else []))
    bad = " ".join(edit.sentence.text for edit in record.edits if edit.id in standing and edit.sentence)
    versions = Run.objects.filter(family=run.family).values_list("documents", flat=True)
    seen, is_generated = frozenset[int]().union(*versions), bool(record.trace and record.trace["used"] and not written)
    if not good or record.from_memory or any(sentence.whole_answer for sentence in sentences):
        return None
    return Answered(latest.query, good, "" if bad == good else bad, bool(written), weight, seen, is_generated)
