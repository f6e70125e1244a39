"""One file that holds many documents: JSON Lines, an archive, or a mail with attachments.

Each document gets a job of its own, so that a bad one fails alone, and has the file's source as its `origin`.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from django.db import transaction

from search.core.containers import is_container
from search.index import writing
from search.ingest import actions, withdrawal
from search.models import Document, Job

_BATCH = 200


def expand(file: Job, members: Iterator[Job], meanwhile: Callable[[], None]) -> None:
    """The members take the place of those that the file had before. Safe to repeat after an interruption."""
    collection, row = file.collection, Job.objects.filter(pk=file.pk)
    actions.dismiss(collection, collection.jobs.filter(origin=file.source))
    dropped = dict(collection.documents.filter(origin=file.source).values_list("source", "pk"))
    flawless, has_new_names = True, False
    while batch := list(islice(members, _BATCH)):
        with transaction.atomic():
            if not (writing.lock(collection.pk) and row.exists()):
                actions.delete_files(member.file.name for member in batch)
                return
            actions.submit(collection, batch)
        for member in batch:
            has_new_names |= dropped.pop(member.source, None) is None
            flawless &= member.status != Job.Status.FAILED
        meanwhile()
    missing = collection.documents.filter(pk__in=dropped.values(), origin=file.source)
    if not flawless:  # a document may be missing only because its line, or its inner archive, could not be read
        withdrawal.withdraw(collection.pk, missing, Document.Withdrawal.UNREADABLE)
    elif file.sender_id and not (has_new_names and is_container(file.source)):  # or they may only have moved
        actions.delete_documents(collection.pk, list(missing.values_list("pk", flat=True)))
    else:
        withdrawal.withdraw(collection.pk, missing, Document.Withdrawal.VANISHED)


def uploaded_containers(members: Sequence[Job]) -> set[str]:
    """The archives and mail that these came in, of those that a person sent."""
    return {member.origin for member in members if member.sender_id and is_container(member.origin)}


def delete_dropped(collection_id: int, indexed: Sequence[Job]) -> None:
    """Once all of an uploaded container is in, its former members that have no successor are gone for good."""
    for origin in uploaded_containers(indexed):
        if not Job.objects.filter(collection=collection_id, origin=origin, status__in=Job.PENDING).exists():
            dropped = Document.objects.filter(
                collection=collection_id, origin=origin, withdrawal=Document.Withdrawal.VANISHED
            )
            if ids := list(dropped.values_list("pk", flat=True)):
                actions.delete_documents(collection_id, ids)
