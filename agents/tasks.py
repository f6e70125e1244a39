from celery import shared_task

from agents.review import queue

_TURN_SECONDS = 5  # then any other job goes first


@shared_task
def review(_: int) -> None:
    if queue.has_work() and queue.work(_TURN_SECONDS) and queue.has_work():
        queue.wake()


@shared_task
def sweep() -> None:
    """Pick up whatever a lost message or a killed process left behind."""
    if queue.has_work():
        queue.wake()
