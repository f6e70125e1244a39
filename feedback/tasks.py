import time

from celery import shared_task
from django.utils import timezone

from feedback import memory_queue
from feedback.memory import refresh
from feedback.releases import pruning
from feedback.store import settlement
from feedback.training import job, schedule
from search import jobs


@shared_task
def catch_up(collection_id: int) -> None:
    started = time.monotonic()
    if refresh.refresh(collection_id) and memory_queue.due().filter(collection=collection_id).exists():
        # A steady stream of feedback should not keep a core busy.
        jobs.enqueue(memory_queue.TASK, collection_id, max(memory_queue.DELAY, 4 * (time.monotonic() - started)))


@shared_task
def train(collection_id: int) -> None:
    job.work(collection_id)


@shared_task
def nightly() -> None:
    schedule.ask_for_tonights()
    with jobs.try_advisory_lock(job.LOCK_SPACE, 0) as ours:
        if ours:
            pruning.prune()  # a deleted collection's models


@shared_task
def settle() -> None:
    """It runs every few minutes, and finds work only once the training hour has passed again."""
    settlement.settle(schedule.last_night(timezone.now()) - settlement.GRACE_PERIOD)


@shared_task
def sweep() -> None:
    """Pick up whatever a lost message or a killed process left behind, and the job whose turn has come."""
    for collection_id in memory_queue.due().values_list("collection", flat=True):
        jobs.enqueue(memory_queue.TASK, collection_id)
    if waiting := schedule.due().last():
        jobs.enqueue(schedule.TASK, waiting.collection_id)
