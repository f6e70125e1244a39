from celery import shared_task
from django.core.management import call_command

from search.index import passage_versions
from whetstone.operations import retention
from whetstone.operations.metrics import totals
from whetstone.operations.storage import Storage

_TURN_SECONDS = 20  # then any other job goes first


@shared_task(name="operations.tasks.sweep")
def sweep() -> None:
    """That it ran shows that the scheduler, the broker and a worker all work."""
    totals.SWEEP.mark()
    Storage().delete_discarded()


@shared_task(name="operations.tasks.expire")
def expire() -> None:
    call_command("clearsessions")
    passage_versions.drop_unlisted()
    if not retention.enforce(_TURN_SECONDS):
        expire.apply_async(countdown=5, expires=60)
