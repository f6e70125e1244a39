import time

from celery import shared_task
from django.utils import timezone

from feedback import memory_queue, refresh
from feedback.releases import pruning
from feedback.store import settlement
from feedback.training import job, schedule
from search import jobs


@shared_task
def catch_up(collection_id: int) -> None:
    started = time.monotonic()
    if refresh.refresh(collection_id, yielding=True):
        # A steady stream of feedback should not keep a core busy.
        refresh.refresh.enqueue_if_due(collection_id, max(memory_queue.DELAY, 4 * (time.monotonic() - started)))


@shared_task
def train(collection_id: int) -> None:
    job.work(collection_id)


@shared_task
def nightly() -> None:
    schedule.ask_for_tonights()
    with jobs.try_advisory_lock(jobs.Lock.TRAINING) as ours:
        if ours:
            pruning.prune()  # a deleted collection's models


@shared_task
def settle() -> None:
    """It runs every few minutes, and finds work only once the training hour has passed again."""
    settlement.settle(schedule.last_night(timezone.now()) - settlement.GRACE_PERIOD)


@shared_task
def sweep() -> None:
    jobs.sweep(refresh.refresh, job.work)
