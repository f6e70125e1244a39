from celery import shared_task

from feedback import digest, upkeep
from search import background


@shared_task
def catch_up(collection_id: int) -> None:
    if digest.digest(collection_id) and upkeep.due().filter(collection=collection_id).exists():
        background.wake(upkeep.TASK, collection_id, upkeep.DELAY)


@shared_task
def sweep() -> None:
    """Pick up whatever a lost message or a killed process left behind."""
    for collection_id in upkeep.due().values_list("collection", flat=True):
        background.wake(upkeep.TASK, collection_id)
