from celery import shared_task

from agents.review import queue
from search import jobs

_TURN_SECONDS = 5  # then any other job goes first


@shared_task
def review(subject: int) -> None:
    if queue.work(subject, _TURN_SECONDS, yielding=True):
        queue.work.enqueue_if_due(subject)


@shared_task
def sweep() -> None:
    jobs.sweep(queue.work)
