from datetime import timedelta

from celery import shared_task
from django.utils import timezone

from search import jobs, rates
from search.index import lifecycle
from search.ingest import actions, queue, worker
from search.models import Invitation, Job, Receipt
from search.runs import execution, generation_queue

_TURN_SECONDS = 30  # then other collections get theirs
_KEPT_FOR = timedelta(days=1)


@shared_task
def ingest(collection_id: int) -> None:
    if worker.drain(collection_id, _TURN_SECONDS) and collection_id in queue.collections_with_work():
        queue.wake(collection_id)


@shared_task
def sweep() -> None:
    """Pick up whatever a lost message or a killed process left behind, and clear out what has expired."""
    for collection_id in queue.collections_with_work():
        queue.wake(collection_id)
    execution.fail_abandoned()
    with jobs.between_backups() as free:  # a backup is reading those tables
        if free:
            lifecycle.drop_retired()
    actions.delete_expired()
    rates.drop_expired()
    generation_queue.drop_abandoned()
    now = timezone.now()
    Job.objects.filter(status=Job.Status.DONE, created__lt=now - _KEPT_FOR).delete()
    Receipt.objects.filter(created__lt=now - _KEPT_FOR).delete()
    Invitation.objects.filter(expires__lt=now).delete()
