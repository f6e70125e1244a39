"""Turn logged edits into the memory's votes and corrections, and keep those pointing into the live index."""

from collections.abc import Sequence

from django.db.models import Exists, OuterRef

from feedback import memory_queue
from feedback.log.judgments import is_firm, read_judgments
from feedback.memory.similarity import digest_of, key_of, weighted_terms
from feedback.models import Actor, Correction, Event, LoggedQuery, Reading, Vote
from feedback.owners import owner_fields
from search.core.record import AppliedEdit, Record
from search.models import Document, Index, Passage, Run
from search.pipeline.edits.apply_plan import apply_edits
from search.pipeline.resources import Resources
from search.runs import assembly

_READ = 15  # seconds
_LISTED = 10


def record_votes(logged: Sequence[tuple[Event, AppliedEdit]], seen: Run) -> None:
    """It happens in the request, so that a person's feedback counts for them at once."""
    logged = [(event, applied) for event, applied in logged if event.actor != Actor.TEMPLATE]
    passages = {event: applied.passage for event, applied in logged if applied.passage}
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
    shared = {"collection_id": seen.collection_id, "topic": _topic(index, _question(first))} | owner_fields(first)
    Correction.objects.bulk_create(Correction(**shared, event=event) for event in corrected)
    if voted:
        scores, named = _scores(seen.record), {passage.id for _, passage, _ in voted}
        # What a pin or an exclusion is compared with, when the memory is tested.
        left_alone = [(voted[0][0], item.passage, 0.0) for item in seen.record.kept if item.passage.id not in named]
        existing = Document.objects.only("pk").in_bulk({passage.document for _, passage, _ in (*left_alone, *voted)})
        lowest = min(scores.values(), default=0)
        Vote.objects.bulk_create(
            Vote(
                **shared,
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


def note_reading(event: Event, seen: Run) -> bool:
    """Whether the dwell is a test for the memory: a long one, on a list that its reader has not arranged."""
    listed, place = (seen.record.evidence or ())[:_LISTED], event.position
    if not event.user_id or event.data["seconds"] < _READ or seen.record.edits or place is None or place >= len(listed):
        return False
    known = Reading.objects.filter(event__family=seen.family, user=event.user_id, position=place)
    if len(listed) < 2 or known.exists() or not (index := seen.collection.live_index()):
        return False
    Reading.objects.create(
        **owner_fields(event),
        collection_id=seen.collection_id,
        event=event,
        topic=_topic(index, event.query),
        passages=[item.passage.id for item in listed],
        scores=[item.base_score for item in listed],
        position=place,
    )
    return True


def follow(index: Index) -> None:
    """After a document has changed or a new index has gone live, find each vote's passage again by its words."""
    resources, collection = assembly.resources(index), index.collection_id
    for topic in LoggedQuery.objects.filter(collection=collection).exclude(encoder=index.encoder).only("text"):
        resources.vector(topic.text)  # raises while an embedding server is down, so that this is done again later
        LoggedQuery.objects.filter(pk=topic.pk).update(**_query_fields(resources, index, topic.text))
    for topic in LoggedQuery.objects.filter(collection=collection).only("text", "terms").iterator():
        if " ".join(sorted(topic.terms)) != key_of(topic.text):  # an earlier version tokenized it
            LoggedQuery.objects.filter(pk=topic.pk).update(terms=weighted_terms(resources.corpus, topic.text))
    present = Passage.objects.filter(index=index, pk=OuterRef("passage"))
    adrift = Vote.objects.filter(~Exists(present), collection=collection)
    adrift.filter(value=0).delete()
    for passage, document, quote in set(adrift.values_list("passage", "document", "event__quote")):
        if successor := resources.corpus.successor(document, quote):
            Vote.objects.filter(collection=collection, passage=passage).update(passage=successor)


def _question(event: Event) -> str:
    run, record = event.run, event.run.record
    return apply_edits(record.unedited.plan, record.edits, run.question).standalone if record.unedited else event.query


def _scores(record: Record) -> dict[int, float]:
    hits = {hit.passage: hit.score for search in record.searches[:1] for hit in search.hits}
    return hits | {item.passage.id: item.base_score for item in record.evidence or () if item.subqueries}


def _topic(index: Index, question: str) -> LoggedQuery:
    key = {"collection_id": index.collection_id, "digest": digest_of(question)}
    known = LoggedQuery.objects.filter(**key).only("pk").first()
    if known:
        return known
    topic = LoggedQuery.objects.create(
        **key, text=question, **_query_fields(assembly.resources(index), index, question)
    )
    if not topic.encoder:
        memory_queue.mark_stale(topic.collection_id)
    return topic


def _query_fields(resources: Resources, index: Index, question: str) -> dict[str, object]:
    """With no vector to be had, it is left to `follow`."""
    terms, vector = weighted_terms(resources.corpus, question), resources.vector_if_up(question)
    if vector is None:
        return {"terms": terms, "encoder": "", "vector": [0.0]}
    return {"terms": terms, "encoder": index.encoder, "vector": vector}
