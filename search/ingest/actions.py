"""Every change to a collection's documents that a person can ask for."""

from collections.abc import Iterable, Sequence

from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import Http404

from search import races, redaction, signals
from search.core.containers import is_container
from search.index import lifecycle, writing
from search.ingest import withdrawal
from search.ingest.queue import wake
from search.models import Collection, Document, Index, Job, Passage, Restriction
from search.models.restrictions import Cover, denied_names
from search.restrictions import actions
from search.restrictions.audience import Audience

_EXPIRED_AT_ONCE = 500


@transaction.atomic
def submit(
    collection: Collection,
    jobs: Sequence[Job],
    sender: User | None = None,
    audiences: Sequence[Audience | None] = (),
) -> Sequence[Job]:
    """Queue jobs from `intake`. Each takes the place of an earlier job for its source, in this call or before it.

    A refused job never displaces one that is under way: it is reported to the caller and not stored.
    `audiences` go with the jobs one for one, and restrict them before they are stored. The documents in a file
    have its sender.
    """
    if not writing.lock(collection.pk):
        raise Http404
    if not sender and jobs and jobs[0].origin:
        file = collection.jobs.filter(source=jobs[0].origin).only("sender").first()
        sender = file.sender if file else None
    sources = [job.source for job in jobs]
    taken = existing_sources(collection, sources)
    under_way = set(collection.jobs.filter(source__in=sources, status__in=Job.PENDING).values_list("source", flat=True))
    latest: dict[str, Job] = {}
    for job in actions.admit(collection, jobs, sender, audiences):
        job.collection, job.sender = collection, sender
        if job.status != Job.Status.FAILED:
            job.replaces = job.source in taken or job.source in under_way
            under_way.add(job.source)
        elif job.source in under_way:
            continue
        latest[job.source] = job
    if not collection.jobs.filter(status__in=Job.PENDING).exists():
        collection.jobs.filter(status=Job.Status.DONE, earlier=False).update(earlier=True)
    discard(collection.jobs.filter(source__in=latest))
    Job.objects.bulk_create(latest.values(), batch_size=200)
    # Someone who sends a file that is refused is told at once. A sync, or a file's member, has nobody to tell.
    refused = [job for job in latest.values() if job.status == Job.Status.FAILED]
    if unread := [job.source for job in refused if job.origin or (job.filename and not sender)]:
        outdated = withdrawal.from_files(collection.pk, unread)
        withdrawal.withdraw(collection.pk, outdated, Document.Withdrawal.UNREADABLE)
    if sender:
        signals.documents_sent.send(Job, collection_id=collection.pk, sources=[*taken.intersection(latest)])
    delete_files(job.file.name for job in jobs if job.pk is None)
    wake(collection.pk)
    return jobs


def existing_sources(collection: Collection, sources: Sequence[str]) -> set[str]:
    """Those of the sources that an upload would replace."""
    documents = collection.documents.filter(source__in=sources).values_list("source", flat=True)
    jobs = collection.jobs.filter(source__in=sources, status__in=Job.PENDING).values_list("source", flat=True)
    origins = collection.documents.filter(origin__in=sources).values_list("origin", flat=True).distinct()
    return {*documents, *jobs, *origins}


@transaction.atomic
def retry(collection: Collection, jobs: QuerySet[Job]) -> int:
    """Queue again those of the jobs that failed and can be retried, and count them."""
    failed = jobs.filter(collection=collection, status=Job.Status.FAILED)
    fresh = {"problem": None, "interruptions": 0, "progress": 0}
    count = failed.exclude(text="").update(status=Job.Status.READ, **fresh)
    count += failed.exclude(file="").update(status=Job.Status.QUEUED, **fresh)
    wake(collection.pk)
    return count


@transaction.atomic
def dismiss(collection: Collection, jobs: QuerySet[Job]) -> None:
    """Cancel jobs, or clear ended ones from the list. Documents that are already in stay."""
    writing.lock(collection.pk)
    discard(jobs.filter(collection=collection))


@races.retrying
@transaction.atomic
def delete_named(collection: Collection, source: str, by: User) -> int:
    """Delete a document, or a file with the documents in it, as far as they may see those. Returns how many."""
    writing.lock(collection.pk)
    denied = denied_names(by.pk, collection.pk).rows
    named = Q(source=source) | Q(origin=source)
    if is_container(source):  # which may itself be inside another
        named |= Q(source__startswith=f"{source}/") & ~Q(origin="")
    discard(collection.jobs.filter(named).exclude(denied))
    ids = list(collection.documents.filter(named).exclude(denied).values_list("pk", flat=True))
    delete_documents(collection.pk, ids)
    return len(ids)


@races.retrying
@transaction.atomic
def delete_documents(collection_id: int, ids: Sequence[int]) -> None:
    """Take documents out of search, storage and old runs, and cancel any new versions on their way."""
    writing.lock(collection_id)
    documents = Document.objects.filter(collection=collection_id, pk__in=ids)
    # The locks wait for runs that are saving quotes, and keep the sweep from dropping an index meanwhile.
    delete_files(documents.select_for_update().order_by("pk").values_list("file", flat=True))
    for index in Index.objects.filter(collection=collection_id).select_for_update(no_key=True):
        writing.remove_documents(index, ids)
    discard(Job.objects.filter(collection=collection_id, source__in=documents.values("source")))
    cover = Cover.from_restrictions(Restriction.objects.filter(collection=collection_id))
    restricted = set(documents.filter(cover.rows).values_list("pk", flat=True)) if cover else set()
    redacted_families = redaction.erase_documents(set(ids), restricted)
    signals.documents_deleted.send(
        Document, collection_id=collection_id, ids=ids, restricted=restricted, redacted_families=redacted_families
    )
    Passage.objects.filter(document__in=documents).delete()  # those that runs listed
    documents.only("pk").delete()
    wake(collection_id)


def delete_expired() -> None:
    for collection_id in set(withdrawal.expired().values_list("collection", flat=True)):
        with transaction.atomic():
            writing.lock(collection_id)
            expired = withdrawal.expired().filter(collection=collection_id).values_list("pk", flat=True)
            delete_documents(collection_id, list(expired[:_EXPIRED_AT_ONCE]))


@transaction.atomic
def reindex(collection: Collection) -> None:
    """Build the collection's index afresh from its documents. The old one serves until then."""
    lifecycle.reconsider(collection.pk, force=True)
    wake(collection.pk)


def discard(jobs: QuerySet[Job]) -> None:
    delete_files(jobs.exclude(file="").values_list("file", flat=True))
    jobs.delete()


def delete_files(names: Iterable[str | None]) -> None:
    doomed = [name for name in names if name]

    def delete() -> None:
        for name in doomed:
            default_storage.delete(name)

    transaction.on_commit(delete, robust=True)
