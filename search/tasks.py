from datetime import timedelta

from celery import shared_task
from django.utils import timezone

from search import jobs, rates
from search.index import lifecycle
from search.ingest import actions, sentence_embedding, worker
from search.models import Invitation, Job, Receipt
from search.runs import execution, generation_queue

_KEPT_FOR = timedelta(days=1)
_SHORT_TURN = 2  # seconds, after which any other job goes first


@shared_task
def ingest(collection_id: int) -> None:
    if worker.drain(collection_id, worker.TURN_SECONDS):
        worker.drain.enqueue_if_due(collection_id)
        sentence_embedding.embed.enqueue_if_due(collection_id)


@shared_task
def embed_sentences(collection_id: int) -> None:
    if sentence_embedding.embed(collection_id, _SHORT_TURN):
        sentence_embedding.embed.enqueue_if_due(collection_id)


@shared_task
def sweep() -> None:
    """Pick up whatever a lost message or a killed process left behind, and clear out what has expired."""
    jobs.sweep(worker.drain, sentence_embedding.embed)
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
