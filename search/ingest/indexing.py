"""The second half of a job: from text to a searchable document, which appears whole or not at all."""

from collections.abc import Callable, Sequence

from django.db import transaction

from search import signals
from search.index import writing
from search.ingest import actions, expansion, lineage
from search.ingest.prefetch import Prefetcher
from search.models import Document, Fingerprint, Index, Job
from search.models.documents import Content

_CONTENT = [field.name for field in Content._meta.fields if field.name != "source"]


class _Cancelled(Exception):
    pass


def index_jobs(
    index: Index, jobs: Sequence[Job], meanwhile: Callable[[], None], prefetcher: Prefetcher | None = None
) -> None:
    """`meanwhile` is called between batches of passages. It must leave `index` live."""
    rows = Job.objects.filter(pk__in=[job.pk for job in jobs])
    collection_id = jobs[0].collection_id

    def report(share: float) -> None:
        if not rows.update(progress=int(100 * share)):
            raise _Cancelled
        meanwhile()

    lineage.trace(collection_id, jobs)
    try:
        prepare = prefetcher.prepare if prefetcher else writing.prepare
        plans = prepare(index, jobs, report)
    except _Cancelled:
        return
    with transaction.atomic():
        writing.lock(collection_id)
        wanted = set(rows.values_list("pk", flat=True))
        ready = [(job, plan) for job, plan in zip(jobs, plans, strict=True) if job.pk in wanted]
        if not ready:
            return
        documents = _save_documents(collection_id, [job for job, _ in ready])
        writing.write(index, [(document, plan) for document, (_, plan) in zip(documents, ready, strict=True)])
        for building in Index.objects.filter(collection=collection_id, state=Index.State.BUILDING):
            writing.remove_documents(building, [document.pk for document in documents])
        for job, plan in ready:
            job.embedded = len(plan.fresh)
        rows.update(status=Job.Status.DONE, progress=100, text="", layout=[], file="")
        Job.objects.bulk_update([job for job, _ in ready], ["embedded"])
        if any(plan.stale or job.replaces for job, plan in ready):
            signals.passages_replaced.send(Index, collection_id=collection_id)
    expansion.delete_dropped(collection_id, jobs)


def _save_documents(collection_id: int, jobs: Sequence[Job]) -> list[Document]:
    replaced = Document.objects.filter(collection=collection_id, source__in=[job.source for job in jobs])
    actions.delete_files(replaced.values_list("file", flat=True))
    Fingerprint.objects.filter(document__in=replaced).delete()
    documents = [
        Document(collection_id=collection_id, source=job.source, **{name: getattr(job, name) for name in _CONTENT})
        for job in jobs
    ]
    renewed = [*_CONTENT, "updated", "withdrawn", "withdrawal", "reread_attempts"]
    return Document.objects.bulk_create(
        documents, update_conflicts=True, unique_fields=["collection", "source"], update_fields=renewed
    )
