"""Prefetching: embed the next batches while one is written, so that inference does not wait for the database."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from django.db.models import QuerySet

from search.index import writing
from search.index.batching import BATCH_CHARACTERS, next_batch
from search.inference.remote_encoder import is_remote
from search.models import Document, Index, Job

_DEPTH = 2  # batches: one is chunked while the other is embedded

_Key = tuple[int, int]  # an index and a job


class Prefetcher:
    """It is only a cache, for new documents. It changes no job, and starts nothing after the deadline."""

    def __init__(self, waiting: QuerySet[Job], deadline: float) -> None:
        self._waiting = waiting.filter(replaces=False, interruptions=0, characters__lte=BATCH_CHARACTERS)
        self._deadline = deadline
        self._threads = ThreadPoolExecutor(_DEPTH, thread_name_prefix="prefetch")
        self._started: dict[_Key, tuple[Future[list[writing.Prepared]], int]] = {}  # with its place in the batch

    @property
    def batches(self) -> int:
        """How many have been started and not yet used."""
        return len({future for future, _ in self._started.values()})

    def prepare(self, index: Index, jobs: Sequence[Job], report: Callable[[float], None]) -> list[writing.Prepared]:
        """As `writing.prepare`. Then it starts on the next batches."""
        documents = Document.objects.filter(collection=index.collection_id, source__in=[job.source for job in jobs])
        stored = set(documents.values_list("source", flat=True))
        plans = {job: plan for job in jobs if (plan := self._take(index, job)) and job.source not in stored}
        if rest := [job for job in jobs if job not in plans]:
            plans.update(zip(rest, writing.prepare(index, rest, report), strict=True))
        # More known documents may follow, as when a folder has moved, and their passages have vectors already.
        # After an interruption a job goes alone, and an embedding server gets one batch at a time.
        if not (stored or jobs[0].interruptions or is_remote(index.encoder)):
            self._start(index)
        return [plans[job] for job in jobs]

    def close(self) -> None:
        self._threads.shutdown()

    def _take(self, index: Index, job: Job) -> writing.Prepared | None:
        """A batch that failed is prepared again by the caller, where its jobs take the blame."""
        if not (started := self._started.pop((index.pk, job.pk), None)):
            return None
        future, place = started
        return None if future.exception() else future.result()[place]

    def _start(self, index: Index) -> None:
        while self.batches < _DEPTH and time.monotonic() < self._deadline:
            if not (batch := next_batch(self._waiting.exclude(pk__in=[job for _, job in self._started]))):
                return
            future = self._threads.submit(writing.prepare_against, index, batch, {})
            self._started |= {(index.pk, job.pk): (future, place) for place, job in enumerate(batch)}
