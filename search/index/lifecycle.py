"""An index's life: built beside the live one, swapped in when whole, tuned after changes, then retired and dropped."""

from dataclasses import asdict
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from search import signals
from search.index import choice, colbert, passage_versions, writing
from search.index.batching import next_batch
from search.index.corpus import PostgresCorpus
from search.index.parts import parts_of
from search.inference import remote_encoder, store
from search.messages import Problem
from search.models import Collection, Document, Index, Passage, Run
from search.pipeline import calibration

# Raise it when chunking, terms or the tables change. Each index is then rebuilt at the next start.
FORMAT = 2
_GRACE = timedelta(minutes=1)
_WAITS = Q(state__in=[Index.State.BUILDING, Index.State.LIVE], problem__isnull=False)
# An index that is being built, that waits, or of which a fifth has changed since it was tuned.
HAS_WORK = Q(state=Index.State.BUILDING) | _WAITS | Q(state=Index.State.LIVE, changes__gt=F("passage_count") / 5)


def reconsider(collection_id: int, force: bool = False) -> None:
    """Start a new index if the collection's text or settings call for other models. `force` starts one regardless."""
    with transaction.atomic():
        if not writing.lock(collection_id):
            return
        collection = Collection.objects.get(pk=collection_id)
        indexes = {index.state: index for index in collection.indexes.exclude(state=Index.State.RETIRED)}
        live = indexes.pop(Index.State.LIVE, None)
        pair = choice.wanted(collection, indexes.get(Index.State.BUILDING, live))
        colbert_model = colbert.wanted(collection)

        def suits(index: Index | None) -> bool:
            if force or index is None or index.colbert != colbert_model:
                return False
            return (choice.pair_of(index), index.format) == (pair, FORMAT) and not _has_stale_vectors(index)

        if any(map(suits, indexes.values())):
            return
        retire(collection.indexes.exclude(state=Index.State.LIVE))
        if not suits(live):
            Index.objects.create(collection=collection, format=FORMAT, colbert=colbert_model, **pair._asdict())


def _has_stale_vectors(index: Index) -> bool:
    """Its encoder gives other vectors today, or may do so once it has been exported again."""
    if not index.dimensions:
        return False
    return store.is_stale("encoder", index.encoder) or store.revised(index.encoder) != index.encoder


def waiting(collection_id: int) -> QuerySet[Index]:
    """Those whose work waits for the embedding server. Their `error` says why."""
    return Index.objects.filter(_WAITS, collection=collection_id)


def missing(index: Index) -> QuerySet[Document]:
    """Documents that a new index has yet to take in. One that changes meanwhile is taken out of it again."""
    indexed = Passage.objects.filter(index=index, document=OuterRef("pk"))
    return Document.objects.filter(~Exists(indexed), collection=index.collection_id)


def build_some(index: Index) -> None:
    """One step towards making the index live."""
    assert index.collection_id is not None
    if not index.dimensions:
        store.renew("encoder", index.encoder)
        store.renew("reranker", index.reranker)
        if settings.WHETSTONE_PREFETCH:
            store.fetch_entailment(choice.entailment_for(index.reranker))
        if index.colbert:
            store.renew("colbert", index.colbert)
        index.dimensions = store.encoder(index.encoder).dimensions
        index.encoder = remote_encoder.sized(store.revised(index.encoder), index.dimensions)
        if _swap_reranker(index):
            return
        with transaction.atomic():
            building = Index.objects.filter(pk=index.pk, state=Index.State.BUILDING)
            if not building.update(dimensions=index.dimensions, encoder=index.encoder):
                return
            for part in parts_of(index):
                part.create(index)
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
            signals.passages_replaced.send(Index, collection_id=index.collection_id)


@transaction.atomic
def _swap_reranker(index: Index) -> bool:
    """Nothing stored depends on the reranker, so a new one joins the live index."""
    same = Index.objects.filter(
        collection=index.collection_id, encoder=index.encoder, colbert=index.colbert, format=index.format
    )
    building, live = Index.objects.filter(pk=index.pk, state=Index.State.BUILDING), same.filter(state=Index.State.LIVE)
    if not (writing.lock(index.collection_id or 0) and building.exists()):
        return False
    swapped = live.exclude(reranker=index.reranker).update(reranker=index.reranker)
    if swapped:
        retire(building)
    return bool(swapped)


def give_up(index: Index, problem: Problem) -> None:
    """A new index is then failed. A live one serves untuned until more of it changes."""
    row = Index.objects.filter(pk=index.pk)
    row.filter(state=Index.State.BUILDING).update(state=Index.State.FAILED, problem=problem.message.to_json())
    row.update(changes=0)


def tune(index: Index) -> None:
    index.refresh_from_db()
    measured = calibration.Calibration()
    if index.passage_count:
        for part in parts_of(index):
            part.tune(index)
        measured = calibration.measure(PostgresCorpus(index), store.encoder(index.encoder))
    Index.objects.filter(pk=index.pk).update(calibration=asdict(measured), changes=F("changes") - index.changes)


def retire(indexes: QuerySet[Index]) -> None:
    indexes.exclude(state=Index.State.RETIRED).update(state=Index.State.RETIRED, retired=timezone.now())


def drop_retired() -> None:
    with transaction.atomic():
        due = Index.objects.filter(state=Index.State.RETIRED, retired__lt=timezone.now() - _GRACE)
        for index in due.select_for_update(skip_locked=True)[:50]:
            for part in parts_of(index):
                part.drop(index)
            passage_versions.discard(index.passages.all(), Run.objects.all())
            index.delete()
