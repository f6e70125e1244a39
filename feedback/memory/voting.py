"""Turn logged edits into the memory's votes and corrections, and keep those pointing into the live index."""

from collections.abc import Sequence

from django.db.models import Exists, OuterRef

from feedback.log.judgments import is_decision, is_firm, read_judgments
from feedback.memory.topics import topic_of
from feedback.models import Actor, Correction, Event, Vote
from feedback.owners import owner_fields
from search.core.record import AppliedEdit, Record
from search.models import Document, Index, Passage, Run
from search.pipeline.edits.apply_plan import apply_edits
from search.runs import assembly


def record_votes(logged: Sequence[tuple[Event, AppliedEdit]], seen: Run, shared: bool = False) -> None:
    """It happens in the request, so that a person's feedback counts at once. A person's decisions are fixes instead."""
    logged = [(event, applied) for event, applied in logged if event.actor != Actor.TEMPLATE]
    passages = {event: applied.passage for event, applied in logged if applied.passage and not is_decision(event)}
    settled = {applied.passage.id for applied in seen.record.edits if applied.passage and is_firm(applied.edit.op)}
    voted = [
        (judgment.event, passages[judgment.event], judgment.value * judgment.confidence)
        for judgment in read_judgments(passages)
        if judgment.confidence and (is_firm(judgment.event.kind) or passages[judgment.event].id not in settled)
    ]
    corrected = [event for event, edit in logged if event.actor == Actor.PERSON and (edit.sentence or edit.subquery)]
    if not (voted or corrected) or not (index := seen.collection.live_index()):
        return
    first = logged[0][0]
    common = {"collection_id": seen.collection_id, "topic": topic_of(index, question_of(first.run))} | owner_fields(
        first
    )
    Correction.objects.bulk_create(Correction(**common, event=event, shared=shared) for event in corrected)
    if voted:
        scores, named = _scores(seen.record), {passage.id for _, passage, _ in voted}
        # What a lone grade is compared with, when the memory is tested.
        left_alone = [(voted[0][0], item.passage, 0.0) for item in seen.record.kept if item.passage.id not in named]
        existing = Document.objects.only("pk").in_bulk({passage.document for _, passage, _ in (*left_alone, *voted)})
        lowest = min(scores.values(), default=0)
        Vote.objects.bulk_create(
            Vote(
                **common,
                event=event,
                by_agent=event.actor == Actor.AGENT,
                document_id=p.document,
                passage=p.id,
                value=value,
                score=scores.get(p.id, lowest),
            )
            for event, p, value in (*left_alone, *voted)
            if p.document in existing
        )


def follow(index: Index) -> None:
    """After a document has changed or a new index has gone live, find each vote's passage again by its words."""
    resources, collection = assembly.resources(index), index.collection_id
    present = Passage.objects.filter(index=index, pk=OuterRef("passage"))
    adrift = Vote.objects.filter(~Exists(present), collection=collection)
    adrift.filter(value=0).delete()
    for passage, document, quote in set(adrift.values_list("passage", "document", "event__quote")):
        if successor := resources.corpus.successor(document, quote):
            Vote.objects.filter(collection=collection, passage=passage).update(passage=successor)


def question_of(child: Run) -> str:
    """What a run that is yet to be carried out will search for."""
    record = child.record
    if record.unedited:
        return apply_edits(record.unedited.plan, record.edits, child.question).standalone
    return record.plan.standalone if record.plan else child.question


def _scores(record: Record) -> dict[int, float]:
    hits = {hit.passage: hit.score for search in record.searches[:1] for hit in search.hits}
    return hits | {item.passage.id: item.base_score for item in record.evidence or () if item.subqueries}
