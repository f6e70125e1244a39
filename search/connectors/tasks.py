from celery import shared_task

from search.connectors import syncing
from search.connectors.models import due_sources
from search.connectors.web import results

_TURN_SECONDS = 10  # then other work gets a turn


@shared_task(name="search.sources.tasks.sync")
def sync(source_id: int) -> None:
    wait = syncing.take_turn(source_id, _TURN_SECONDS)
    if wait == 0:  # after a pause the sweep wakes it, so that messages do not multiply
        syncing.wake(source_id)


@shared_task(name="search.sources.tasks.sweep")
def sweep() -> None:
    """Start the syncs that are due, and go on with those that a pause or a kill has broken off."""
    for source_id in due_sources().values_list("pk", flat=True):
        syncing.wake(source_id)


@shared_task(name="search.sources.tasks.expire")
def expire() -> None:
    results.expire()
