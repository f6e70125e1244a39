from celery import shared_task

from search import jobs
from search.connectors import syncing
from search.connectors.web import results

_TURN_SECONDS = 10  # then other work gets a turn


@shared_task(name="search.sources.tasks.sync")
def sync(source_id: int) -> None:
    wait = syncing.take_turn(source_id, _TURN_SECONDS)
    if wait == 0:  # after a pause the sweep wakes it, so that messages do not multiply
        syncing.take_turn.enqueue(source_id)


@shared_task(name="search.sources.tasks.sweep")
def sweep() -> None:
    jobs.sweep(syncing.take_turn)


@shared_task(name="search.sources.tasks.expire")
def expire() -> None:
    results.expire()
