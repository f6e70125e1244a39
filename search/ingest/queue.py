"""The ingestion queue: the work that is due for a collection, and how far it has come."""

from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet

from search import jobs
from search.index import lifecycle
from search.inference import store
from search.models import Collection, Document, Index, Job

TASK = "search.tasks.ingest"


def wake(collection_id: int) -> None:
    jobs.enqueue(TASK, collection_id)


def collections_with_work() -> set[int]:
    jobs = Job.objects.filter(status__in=Job.PENDING).values_list("collection", flat=True).distinct()
    indexes = Index.objects.filter(lifecycle.HAS_WORK).values_list("collection", flat=True)
    rereads = to_reread().values_list("collection", flat=True).distinct()
    return {pk for pk in (*jobs, *indexes, *rereads) if pk is not None}


def to_reread() -> QuerySet[Document]:
    return Document.objects.filter(reread_attempts__gt=0, collection__indexes__state=Index.State.LIVE)


@dataclass(frozen=True)
class Progress:
    documents: int
    passages: int
    pending: int  # jobs of any kind that are due or running
    waiting: int  # of those, documents
    syncing: int  # and watched folders and crawled sites
    done: int  # documents that went in lately
    batch_done: int  # of those, since the queue was last empty
    failed: int
    fetching: bool  # a model is being downloaded and exported
    rebuilt: int | None  # per cent of the documents, while a new index is being built beside the live one
    index_error: str
    stalled: str  # why indexing waits, if the embedding server is down


def progress(collection: Collection) -> Progress:
    # Work moves from sources to jobs to indexes, so reading in that order never finds all idle too early.
    syncing = collection.sources.due().count()
    counts = collection.jobs.aggregate(
        waiting=Count("pk", filter=Q(status__in=Job.PENDING)),
        done=Count("pk", filter=Q(status=Job.Status.DONE)),
        batch_done=Count("pk", filter=Q(status=Job.Status.DONE, earlier=False)),
        failed=Count("pk", filter=Q(status=Job.Status.FAILED)),
    )
    maintenance = (
        to_reread().filter(collection=collection).count() + collection.indexes.filter(lifecycle.HAS_WORK).count()
    )
    indexes = {index.state: index for index in collection.indexes.all()}
    live, building, failed = (indexes.get(state) for state in ("live", "building", "failed"))
    documents = collection.documents.count()
    unlisted = collection.documents.withdrawn().values("pk").union(collection.web_results.values("pk"))
    return Progress(
        **counts,
        documents=documents - unlisted.count(),
        passages=live.passage_count - live.passages.filter(document__in=unlisted).count() if live else 0,
        pending=syncing + counts["waiting"] + maintenance,
        syncing=syncing,
        fetching=bool(building and not store.is_fetched(building.encoder, building.reranker, building.colbert)),
        rebuilt=100 - 100 * lifecycle.missing(building).count() // documents if building and documents else None,
        index_error=failed.error if failed else "",
        stalled=next((index.error for index in (building, live) if index and index.problem), ""),
    )
