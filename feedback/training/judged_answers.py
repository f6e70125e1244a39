"""Quoted answers that a member has judged, with their sentences scored by the default weights."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import cast

from feedback.memory import trust
from feedback.memory.similarity import key_of
from feedback.models import Actor, Event
from feedback.training.dataset import fold_of
from search.core.query_terms import QueryTerms
from search.core.question import Depth
from search.core.record import Record
from search.models import Collection, Role, Run
from search.pipeline.answer import confidence
from search.pipeline.answer.key_sentences import Scored, score_sentences
from search.pipeline.resources import Resources
from search.pipeline.weights import Instance

_KINDS = ("rate", "pin", "verify", "flag_sentence", "write_answer")
_MOST = 400  # the latest
_MOST_OF_A_READER = 10  # so that none of them decides for everyone


@dataclass(frozen=True)
class JudgedAnswer:
    key: str
    weight: float
    right: bool | None  # None if only its choice of words was corrected
    confidence: Instance
    sentences: Sequence[Scored]  # likeliest first
    wanted: Sequence[bool]  # for each of those, whether it may be the key sentence

    @property
    def fold(self) -> int:
        return fold_of(self.key)


def load_judged_answers(collection: Collection, resources: Resources) -> Iterator[JudgedAnswer]:
    """One for each question."""
    trusted, by_run = trust.of_members(collection), defaultdict(list)
    logged = Event.objects.standing().filter(collection=collection, actor=Actor.PERSON, kind__in=_KINDS)
    for user, weight in trusted.items():
        most = _MOST if weight > trust.BY_ROLE[Role.READER] else _MOST_OF_A_READER
        for event in logged.filter(user=user).only("seen", "user", "kind", "data", "target")[:most]:
            by_run[event.seen].append(event)
    known = {""}
    for run in Run.objects.filter(pk__in=by_run, status=Run.Status.DONE).order_by("-created")[:_MOST].iterator(50):
        record, events, key = run.record, by_run[run.pk], key_of(run.question)
        if key in known or not _is_plain(record, run.question):
            continue
        if scored := score_sentences(resources, run.question, record.kept, cast(Depth, run.depth), lambda quote: False):
            known.add(key)
            asked = QueryTerms(resources.corpus, scored[0].query)
            instance = confidence.holds_answer(scored[0].query, asked, record.kept, scored)
            weight = trusted[events[0].user_id or 0]
            yield JudgedAnswer(
                key, weight, _was_right(record, events), instance, scored, _wanted(scored, record, events)
            )


def _is_plain(record: Record, question: str) -> bool:
    """Whether the two models chose its words and its confidence, for the question as typed."""
    plan = record.plan
    if not plan or plan.standalone != question or plan.is_chain or plan.summary or plan.edited:
        return False
    is_steered = record.verified or record.corrections or any(item.vouched or item.deleted for item in record.kept)
    return bool(record.cited) and not (record.model or is_steered)


def _was_right(record: Record, events: Sequence[Event]) -> bool | None:
    """The latest word counts."""
    event = events[0]
    if event.kind == "rate":
        return bool(event.data["value"] > 0)
    is_cited = event.data.get("passage") in {passage.id for passage in record.cited}
    return None if is_cited else False


def _wanted(scored: Sequence[Scored], record: Record, events: Sequence[Event]) -> list[bool]:
    """The words that were chosen, or else any that were not flagged, or else the key sentence of a liked answer."""
    texts = [one.quote.text for one in scored]
    if chosen := [event.data["quote"] for event in events if event.kind == "verify" and event.data.get("quote")]:
        return [any(text in quote or quote in text for quote in chosen) for text in texts]
    if flagged := [event.target for event in events if event.kind == "flag_sentence"]:
        return [not any(text in sentence for sentence in flagged) for text in texts]
    is_liked = any(event.kind == "rate" and event.data["value"] > 0 for event in events)
    return [is_liked and text == record.sentences[0].text for text in texts]
