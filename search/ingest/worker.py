"""The ingestion job: read and index a collection's waiting documents, then build and tune its indexes."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial

from django.db import transaction
from django.db.models import F, Q, QuerySet

from search import jobs
from search.index import choice, lifecycle, writing
from search.index.batching import next_batch
from search.inference.encoder import Unavailable
from search.ingest import indexing, queue, reading, rereading, withdrawal
from search.ingest.prefetch import Prefetcher
from search.messages import Problem
from search.messages import gettext_noop as _
from search.models import Document, Index, Job, Restriction

MOST_INTERRUPTIONS = 3
TURN_SECONDS = 30  # then other collections get theirs
_READ_AHEAD = 25  # files read before any is indexed, so that the models are chosen on a fair sample
_SMALL_BYTES, _SMALL_CHARACTERS = 200_000, 20_000  # of a job that does not wait for a large one
_INTERLUDE_SECONDS = 5
_INDEX_KILLED = _("The worker stopped again and again on this index. It may need more memory.")


def _nothing() -> None:
    pass


@jobs.job_kind(queue.TASK, jobs.Lock.INGESTION, due=queue.collections_with_work)
def drain(collection_id: int, seconds: float, after_step: Callable[[], object] = _nothing) -> bool:
    """Work for about that long. False if what is left waits for the embedding server, and so for the next sweep."""
    deadline = time.monotonic() + seconds
    jobs = Job.objects.filter(collection=collection_id)
    _recover(jobs)
    with closing(Prefetcher(jobs.filter(status=Job.Status.READ), deadline)) as prefetcher:
        while _step(collection_id, prefetcher) and time.monotonic() < deadline:
            after_step()
        for _batch in range(prefetcher.batches):  # or the next turn would embed them again
            _step(collection_id, prefetcher)
    return not lifecycle.waiting(collection_id).exists()


def _recover(jobs: QuerySet[Job]) -> None:
    """A job that is under way when the lock is free has lost its worker."""
    for lost, back in ((Job.Status.READING, Job.Status.QUEUED), (Job.Status.INDEXING, Job.Status.READ)):
        jobs.filter(status=lost).update(status=back, progress=0, interruptions=F("interruptions") + 1)
    hopeless = jobs.filter(status__in=Job.PENDING, interruptions__gte=MOST_INTERRUPTIONS)
    _fail(hopeless, Problem(_("The worker stopped again and again on this document. Retry it, or split it.")))


def _step(collection_id: int, prefetcher: Prefetcher) -> bool:
    jobs, indexes = Job.objects.filter(collection=collection_id), Index.objects.filter(collection=collection_id)
    read = jobs.filter(status=Job.Status.READ)
    read_files = read.exclude(~Q(origin=""), filename="")  # which do not wait for the many lines of a JSONL file
    interlude = partial(_serve_small_jobs, collection_id)
    queued = jobs.filter(status=Job.Status.QUEUED).order_by("origin", "pk")  # an archive's many files come last
    if read_files[:_READ_AHEAD].count() < _READ_AHEAD and (job := queued.first()):
        meanwhile = partial(interlude, may_build=True) if job.size > _SMALL_BYTES else _nothing
        _attempt([job], Job.Status.READING, partial(reading.read, job, meanwhile))
        return True

    # A job that has been interrupted goes alone, so that it cannot take others down with it again.
    batch = list(read.filter(interruptions__gt=0)[:1]) or next_batch(read_files) or next_batch(read)
    if batch and choice.may_change(indexes.filter(state=Index.State.LIVE).first(), batch):
        lifecycle.reconsider(collection_id)
    moved = []
    if building := indexes.filter(state=Index.State.BUILDING).first():
        moved.append(_unless_encoder_down(building, partial(_maintain, building, lifecycle.build_some)))
    live = indexes.filter(state=Index.State.LIVE).first()
    if batch and live:
        is_large = all(job.characters > _SMALL_CHARACTERS for job in batch)
        moved.append(_index(live, batch, interlude if is_large else _nothing, prefetcher))
    elif batch and (failed := indexes.filter(state=Index.State.FAILED).first()):
        read.update(status=Job.Status.FAILED, problem=failed.problem)
        lifecycle.retire(indexes)  # so that a retry fetches the models again
    elif live and not building and (document := queue.to_reread().filter(collection=collection_id).first()):
        moved.append(_unless_encoder_down(live, partial(rereading.reread, live, document, interlude)))
    elif not batch and not building:
        if not (live and indexes.filter(lifecycle.HAS_WORK).exists()):
            return False
        lifecycle.reconsider(collection_id)
        moved.append(_unless_encoder_down(live, partial(_maintain, live, lifecycle.tune)))
    return any(moved) or not moved


def _serve_small_jobs(collection_id: int, may_build: bool = False) -> None:
    """In the middle of a large job. Only if that holds no index `may_build` one, since a new one retires the old."""
    jobs, indexes = Job.objects.filter(collection=collection_id), Index.objects.filter(collection=collection_id)
    small = jobs.filter(size__lte=_SMALL_BYTES, characters__lte=_SMALL_CHARACTERS, origin="", interruptions=0)
    if Restriction.objects.filter(collection=collection_id).exists():
        small = small.exclude(sender=None)  # a synced file may be an excerpt of the large one, and is compared with it
    deadline = time.monotonic() + _INTERLUDE_SECONDS
    while time.monotonic() < deadline:
        live = indexes.filter(state=Index.State.LIVE).first()
        if batch := next_batch(small.filter(status=Job.Status.READ)):
            if choice.may_change(live, batch):
                lifecycle.reconsider(collection_id)
            if live:
                has_moved = _index(live, batch, _nothing)
            elif may_build and (building := indexes.filter(state=Index.State.BUILDING).first()):
                has_moved = _unless_encoder_down(building, partial(_maintain, building, lifecycle.build_some))
            else:
                has_moved = False
            if not has_moved:
                return
        elif job := small.filter(status=Job.Status.QUEUED).first():
            _attempt([job], Job.Status.READING, partial(reading.read, job, _nothing))
        else:
            return


def _index(
    live: Index, batch: Sequence[Job], meanwhile: Callable[[], None], prefetcher: Prefetcher | None = None
) -> bool:
    work = partial(indexing.index_jobs, live, batch, meanwhile, prefetcher)
    return _unless_encoder_down(live, partial(_attempt, batch, Job.Status.INDEXING, work))


def _unless_encoder_down(index: Index, work: Callable[[], None]) -> bool:
    """False if the embedding server is down. The index then says why, and its jobs are due as they were."""
    row = Index.objects.filter(pk=index.pk).exclude(state=Index.State.FAILED)
    try:
        work()
    except Unavailable as down:
        row.update(problem=down.message.to_json(), interruptions=0)
        Job.objects.filter(collection=index.collection_id, status=Job.Status.INDEXING).update(
            status=Job.Status.READ, progress=0
        )
        return False
    if index.problem:
        row.update(problem=None)
    return True


def _attempt(jobs: Sequence[Job], status: Job.Status, work: Callable[[], None]) -> None:
    rows = Job.objects.filter(pk__in=[job.pk for job in jobs])
    rows.update(status=status)
    if problem := _catch_problem(work):
        if len(jobs) == 1:
            _fail(rows, problem)
        else:
            rows.update(status=Job.Status.READ, interruptions=F("interruptions") + 1)


def _maintain(index: Index, work: Callable[[Index], None]) -> None:
    row = Index.objects.filter(pk=index.pk)

    def attempt() -> None:
        jobs.count_attempt(row, "interruptions", MOST_INTERRUPTIONS, _INDEX_KILLED)
        work(index)

    if problem := _catch_problem(attempt):
        lifecycle.give_up(index, problem)
    row.update(interruptions=0)


def _catch_problem(work: Callable[[], None]) -> Problem | None:
    try:
        with jobs.errors_as_problems("Ingestion"):
            work()
    except Unavailable:
        raise
    except Problem as problem:
        return problem
    return None


def _fail(jobs: QuerySet[Job], problem: Problem) -> None:
    """A file's earlier version must not go on answering as if it were the file."""
    for job in jobs.only("collection", "source", "filename", "origin"):
        with transaction.atomic():
            writing.lock(job.collection_id)
            row = Job.objects.filter(pk=job.pk)
            has_failed = row.update(status=Job.Status.FAILED, problem=problem.message.to_json(), progress=0)
            if has_failed and (job.filename or job.origin):
                outdated = withdrawal.from_files(job.collection_id, [job.source])
                withdrawal.withdraw(job.collection_id, outdated, Document.Withdrawal.UNREADABLE)
