"""An index's life: built beside the live one, swapped in when whole, tuned after changes, then retired and dropped."""

from dataclasses import asdict
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from search.index import choice, dense, tables, writing
from search.index.corpus import PostgresCorpus
from search.inference import store
from search.ingest.batching import next_batch
from search.messages import Problem
from search.models import Collection, Document, Index, Passage
from search.pipeline import calibration

_GRACE = timedelta(minutes=1)
# An index that is being built, or of which a fifth has changed since it was tuned.
HAS_WORK = Q(state=Index.State.BUILDING) | Q(state=Index.State.LIVE, changes__gt=F("passage_count") / 5)


def reconsider(collection_id: int, force: bool = False) -> None:
    """Start a new index if the collection's text or settings call for other models. `force` starts one regardless."""
    with transaction.atomic():
        if not writing.lock(collection_id):
            return
        collection = Collection.objects.get(pk=collection_id)
        indexes = {index.state: index for index in collection.indexes.exclude(state=Index.State.RETIRED)}
        live = indexes.pop(Index.State.LIVE, None)
        pair = choice.wanted(collection, indexes.get(Index.State.BUILDING, live))
        if not force and any(choice.pair_of(index) == pair for index in indexes.values()):
            return
        retire(collection.indexes.exclude(state=Index.State.LIVE))
        if force or live is None or choice.pair_of(live) != pair:
            Index.objects.create(collection=collection, encoder=pair.encoder, reranker=pair.reranker)


def missing(index: Index) -> QuerySet[Document]:
    """Documents that a new index has yet to take in. One that changes meanwhile is taken out of it again."""
    indexed = Passage.objects.filter(index=index, document=OuterRef("pk"))
    return Document.objects.filter(~Exists(indexed), collection=index.collection_id)


def build_some(index: Index) -> None:
    """One step towards making the index live."""
    assert index.collection_id is not None
    if not index.dimensions:
        store.fetch("reranker", index.reranker)
        index.dimensions = store.encoder(index.encoder).dimensions
        with transaction.atomic():
            if Index.objects.filter(pk=index.pk, state=Index.State.BUILDING).update(dimensions=index.dimensions):
                tables.create(index)
            else:
                return
    documents = next_batch(missing(index))
    plans = writing.prepare(index, documents)
    if not documents:
        tune(index)
    with transaction.atomic():
        building = Index.objects.filter(pk=index.pk, state=Index.State.BUILDING)
        if not (writing.lock(index.collection_id) and building.exists()):
            return
        if documents:
            left = Document.objects.only("pk").in_bulk([document.pk for document in documents])
            writing.write(index, [pair for pair in zip(documents, plans, strict=True) if pair[0].pk in left])
        else:
            retire(Index.objects.filter(collection=index.collection_id, state=Index.State.LIVE))
            building.update(state=Index.State.LIVE)


def fail(index: Index, problem: Problem) -> None:
    building = Index.objects.filter(pk=index.pk, state=Index.State.BUILDING)
    building.update(state=Index.State.FAILED, problem=problem.message.to_json())


def tune(index: Index) -> None:
    """Marked as done first: search works untuned, so a failure here must not repeat for ever."""
    index.refresh_from_db()
    Index.objects.filter(pk=index.pk).update(changes=F("changes") - index.changes)
    if index.passage_count:
        dense.ensure_graph(index)
        tables.vacuum(index)
        measured = calibration.measure(PostgresCorpus(index), store.encoder(index.encoder))
        Index.objects.filter(pk=index.pk).update(calibration=asdict(measured))


def retire(indexes: QuerySet[Index]) -> None:
    indexes.exclude(state=Index.State.RETIRED).update(state=Index.State.RETIRED, retired=timezone.now())


def drop_retired() -> None:
    with transaction.atomic():
        due = Index.objects.filter(state=Index.State.RETIRED, retired__lt=timezone.now() - _GRACE)
        for index in due.select_for_update(skip_locked=True)[:50]:
            tables.drop(index)
            index.passages.all().delete()
            index.delete()
