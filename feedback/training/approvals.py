"""Approvals: questions of which only the right passage is known, from fixes and from answers that nobody faulted."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import islice

from django.db.models import QuerySet

from feedback.fixes.exemplars import SharedExemplar
from feedback.memory import trust
from feedback.memory.leakage import Provenance
from feedback.memory.similarity import key_of
from feedback.models import Actor, Event, Signal
from feedback.training.dataset import Judgments, Kind, TrainingQuery
from feedback.training.gate import FEWEST_QUESTIONS
from search.core.corpus import Corpus
from search.models import Collection, Run

_HARMLESS = (Signal.OPEN_CITATION, Signal.DWELL, Signal.COPY)
_MOST_QUIET = 1_000
_RIGHT = 0.8  # the share of unfaulted answers that are taken to be right
_MOST_WEIGHT = 3.0


def with_fixes(asked: Sequence[TrainingQuery], shared: Iterable[SharedExemplar]) -> list[TrainingQuery]:
    """With thumbs-up and verified answers, under each of their wordings. A judged list says more, and is kept."""
    by_key = {query.key: query for query in asked}
    listed = {query.key for query in asked if query.judged}
    for exemplar, fix in shared:
        if not (key := key_of(exemplar.question)):
            continue
        passage, event = exemplar.passage.id, fix.event_id
        if key not in by_key:
            provenance = Provenance(event, event, frozenset([fix.user_id or 0])) if event else Provenance()
            first = event or _last_event(fix.collection_id, fix.decided)
            by_key[key] = TrainingQuery(key, exemplar.question, provenance=provenance, first=first)
        if exemplar.corrected or not by_key[key].outcome:
            by_key[key].outcome = "corrected" if exemplar.corrected else "approved"
        if key in listed:
            continue
        kind: Kind = "judged" if exemplar.trust >= trust.MEMBER else "proxy"
        events = (event,) if event else ()
        by_key[key].choices.append(Judgments(kind, {passage: 1.0}, exemplar.trust, events, {passage: event or 0}))
    return sorted(by_key.values(), key=lambda query: not query.can_test)


def quiet_runs(collection: Collection) -> QuerySet[Run]:
    """Members' latest searches that they neither judged nor reworded."""
    spoken = Event.objects.filter(collection=collection, actor=Actor.PERSON).exclude(kind__in=_HARMLESS)
    searches = collection.runs.filter(
        learn=True, parent=None, status=Run.Status.DONE, user__in=list(collection.roles())
    )
    return searches.exclude(family__in=spoken.values("family")).order_by("-created")[:_MOST_QUIET]


def from_silence(collection: Collection, corpus: Corpus, asked: Sequence[TrainingQuery]) -> list[TrainingQuery]:
    """Any change gains on corrected questions. So as many others must show what it breaks, if need be unjudged ones."""
    outcomes = Counter(query.outcome for query in asked)
    lacking = (
        outcomes["corrected"] - outcomes["approved"] if sum(bool(q.judged) for q in asked) >= FEWEST_QUESTIONS else 0
    )
    return list(islice(_unfaulted(collection, corpus, asked), max(0, lacking)))


def _unfaulted(collection: Collection, corpus: Corpus, asked: Sequence[TrainingQuery]) -> Iterator[TrainingQuery]:
    """Questions whose sure answer drew no complaint."""
    known = {query.key for query in asked}
    for run in quiet_runs(collection).iterator(50):
        record = run.record
        if not (record.plan and record.cited) or record.confidence != "high" or record.plan.standalone != run.question:
            continue
        first = next(citation.passage for sentence in record.sentences for citation in sentence.citations)
        if (key := key_of(run.question)) and key not in known and corpus.passages([first]):
            known.add(key)
            approval, since = (
                Judgments("judged", {first: 1.0}, 1.0, (), {first: 0}),
                _last_event(collection.pk, run.created),
            )
            yield TrainingQuery(key, run.question, [approval], {run.pk}, first=since, outcome="unfaulted")


def reweigh(asked: Sequence[TrainingQuery], quiet: int) -> None:
    """Inverse propensity weights: a wrong answer is likelier to be corrected than a right one is to be approved."""
    approved = [query for query in asked if query.outcome in ("approved", "unfaulted")]
    corrected = sum(query.outcome == "corrected" for query in asked)
    if approved and corrected:
        quiet -= sum(query.outcome == "unfaulted" for query in asked)
        for_approved, for_corrected = 1 + _RIGHT * quiet / len(approved), 1 + (1 - _RIGHT) * quiet / corrected
        for query in approved:
            query.stands_for = min(_MOST_WEIGHT, max(1.0, for_approved / for_corrected))


def _last_event(collection_id: int, before: datetime) -> int:
    return Event.objects.filter(collection=collection_id, created__lte=before).values_list("pk", flat=True).first() or 0
