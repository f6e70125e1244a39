"""Approvals: questions of which only the right passage is known, from fixes and from answers that nobody faulted."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from django.db.models import QuerySet

from feedback.fixes.exemplars import SharedExemplar
from feedback.memory import trust
from feedback.memory.leakage import Provenance
from feedback.memory.similarity import key_of
from feedback.models import Actor, Event, Signal
from feedback.schemas.release_config import ReleaseConfig
from feedback.training.dataset import Judgments, Kind, TrainingQuery
from feedback.training.gate import FEWEST_QUESTIONS
from search.core.corpus import Corpus
from search.models import Collection, Run

_HARMLESS = (Signal.OPEN_CITATION, Signal.DWELL, Signal.COPY)
_MOST_QUIET = 1_000
_RIGHT = 0.8  # the share of unfaulted answers that are taken to be right
_MOST_WEIGHT = 3.0


def with_fixes(asked: Sequence[TrainingQuery], shared: Sequence[SharedExemplar]) -> list[TrainingQuery]:
    """With thumbs-up and verified answers, under each of their wordings."""
    by_key, wordings = {query.key: query for query in asked}, Counter(one.fix.pk for one in shared)
    listed = {query.key: query.judged for query in asked}
    for exemplar, fix, wording in shared:
        if not (key := key_of(exemplar.question)):
            continue
        passage, event = exemplar.passage.id, fix.event_id or 0
        if key not in by_key:
            provenance = Provenance(event, event, frozenset([fix.user_id or 0])) if event else Provenance()
            by_key[key] = TrainingQuery(key, exemplar.question, provenance=provenance, first=event)
            by_key[key].wording, by_key[key].stands_for = (0 if event else wording), 1 / wordings[fix.pk]
        query, lists = by_key[key], listed.get(key, [])
        if exemplar.corrected:  # a decision overrules the lists that contradict it
            overruled = [choice for choice in lists if choice.values.get(passage, 0) <= 0.5]
            query.choices = [choice for choice in query.choices if choice not in overruled]
            lists, query.outcome = [choice for choice in lists if choice not in overruled], "corrected"
        if not lists:  # which say more
            kind: Kind = "judged" if exemplar.trust >= trust.MEMBER else "proxy"
            events = (event,) if event else ()
            query.choices.append(Judgments(kind, {passage: 1.0}, exemplar.trust, events, {passage: event}))
            query.outcome = query.outcome or "approved"
    return list(by_key.values())


def quiet_runs(collection: Collection) -> QuerySet[Run]:
    """Trusted members' latest searches that they neither edited nor reworded, and that nobody complained of."""
    spoken = Event.objects.filter(collection=collection, actor=Actor.PERSON).exclude(kind__in=_HARMLESS)
    edited = collection.runs.exclude(parent=None)  # also where the feedback has been erased since
    searches = collection.runs.filter(learn=True, status=Run.Status.DONE, user__in=list(trust.of_members(collection)))
    untouched = searches.exclude(family__in=spoken.values("family")).exclude(family__in=edited.values("family"))
    return untouched.exclude(question__in=spoken.values("question")).order_by("-created")[:_MOST_QUIET]


def balanced(
    collection: Collection, corpus: Corpus, asked: Sequence[TrainingQuery], live: ReleaseConfig
) -> list[TrainingQuery]:
    """Any change gains on corrected questions. So as many others must show what it breaks, if need be unjudged ones.

    That holds among all, and among those that can test the live release. The newest come first, so that it still
    holds where time cuts the list short.
    """
    queries, unfaulted = list(asked), _unfaulted(collection, corpus, asked)
    for rival in (live, ReleaseConfig()):
        judged = Counter(query.outcome for query in queries if query.judged and query.is_new_to(rival))
        if judged.total() >= FEWEST_QUESTIONS:
            lacking = judged["corrected"] - judged["approved"] - judged["unfaulted"]
            queries += islice((query for query in unfaulted if query.is_new_to(rival)), max(0, lacking))
    reweigh(queries, quiet_runs(collection).count())
    return sorted(queries, key=lambda query: (not query.can_test, not query.wording, -query.first))


def _unfaulted(collection: Collection, corpus: Corpus, asked: Sequence[TrainingQuery]) -> Iterator[TrainingQuery]:
    """Questions whose sure answer drew no complaint, and which their asker had no hand in. The newest first."""
    known, trusted = {query.key for query in asked}, trust.of_members(collection)
    for run in quiet_runs(collection).iterator(50):
        record = run.record
        if not (record.plan and record.cited) or record.confidence != "high" or record.plan.standalone != run.question:
            continue
        if run.filters or record.recalled.wanted or not all(fix.shared for fix in record.fixes):
            continue
        first = record.answered_from
        assert first is not None
        if (key := key_of(run.question)) and key not in known and corpus.passages([first]):
            known.add(key)
            approval = Judgments("judged", {first: 1.0}, trusted.get(run.user_id or 0, 0), (), {first: 0})
            earlier = Event.objects.filter(collection=collection, created__lte=run.created)
            since = earlier.values_list("pk", flat=True).first() or 0
            yield TrainingQuery(key, run.question, [approval], {run.pk}, first=since, outcome="unfaulted")


def reweigh(asked: Sequence[TrainingQuery], quiet: int) -> None:
    """Inverse propensity weights: a wrong answer is likelier to be corrected than a right one is to be approved."""
    approved = [query for query in asked if query.outcome in ("approved", "unfaulted")]
    corrected = sum(query.outcome == "corrected" for query in asked)
    if approved and corrected:
        quiet -= sum(query.outcome == "unfaulted" for query in asked)
        for_approved, for_corrected = 1 + _RIGHT * quiet / len(approved), 1 + (1 - _RIGHT) * quiet / corrected
        for query in approved:
            query.stands_for *= min(_MOST_WEIGHT, max(1.0, for_approved / for_corrected))
