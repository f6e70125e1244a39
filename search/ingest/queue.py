"""The work that is due for a collection. It is state in PostgreSQL; a Celery message only says "look now"."""

from dataclasses import dataclass

from django.db.models import Count

from search import background
from search.index import lifecycle
from search.inference import store
from search.models import Collection, Index, Job
from search.sources.models import due_sources


def wake(collection_id: int) -> None:
    background.wake("search.tasks.ingest", collection_id)


def collections_with_work() -> set[int]:
    jobs = Job.objects.filter(status__in=Job.PENDING).values_list("collection", flat=True).distinct()
    indexes = Index.objects.filter(lifecycle.HAS_WORK).values_list("collection", flat=True)
    return {pk for pk in (*jobs, *indexes) if pk is not None}


@dataclass(frozen=True)
class Progress:
    documents: int
    passages: int
    pending: int  # jobs of any kind that are due or running
    waiting: int  # of those, documents
    syncing: int  # and watched folders and crawled sites
    done: int  # documents that went in lately
    failed: int
    fetching: bool  # a model is being downloaded and exported
    rebuilt: int | None  # per cent of the documents, while a new index is being built beside the live one
    index_error: str
    stalled: str  # why indexing waits, if the embedding server is down


def progress(collection: Collection) -> Progress:
    # Work moves from sources to jobs to indexes, so reading in that order never finds all idle too early.
    syncing = due_sources().filter(collection=collection).count()
    jobs = dict(collection.jobs.values_list("status").annotate(Count("pk")))
    upkeep = collection.indexes.filter(lifecycle.HAS_WORK).count()
    indexes = {index.state: index for index in collection.indexes.all()}
    live, building, failed = (indexes.get(state) for state in ("live", "building", "failed"))
    documents, from_web = collection.documents.count(), collection.web_results.values("pk")
    waiting = sum(jobs.get(status, 0) for status in Job.PENDING)
    return Progress(
        documents=documents - from_web.count(),
        passages=live.passage_count - live.passages.filter(document__in=from_web).count() if live else 0,
        pending=syncing + waiting + upkeep,
        waiting=waiting,
        syncing=syncing,
        done=jobs.get(Job.Status.DONE, 0),
        failed=jobs.get(Job.Status.FAILED, 0),
        fetching=bool(building and not store.is_fetched(building.encoder, building.reranker)),
        rebuilt=100 - 100 * lifecycle.missing(building).count() // documents if building and documents else None,
        index_error=failed.error if failed else "",
        stalled=next((index.error for index in (building, live) if index and index.problem), ""),
    )
