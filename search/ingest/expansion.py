"""One file that holds many documents: JSON Lines, an archive, or a mail with attachments.

Each document gets a job of its own, so that a bad one fails alone, and has the file's source as its `origin`.
"""

from collections.abc import Callable, Iterator
from itertools import islice

from django.db import transaction

from search.index import writing
from search.ingest import actions, withdrawal
from search.models import Document, Job

_BATCH = 200


def expand(file: Job, members: Iterator[Job], meanwhile: Callable[[], None]) -> None:
    """The members take the place of those that the file had before. Safe to repeat after an interruption."""
    collection, row = file.collection, Job.objects.filter(pk=file.pk)
    actions.dismiss(collection, collection.jobs.filter(origin=file.source))
    dropped = dict(collection.documents.filter(origin=file.source).values_list("source", "pk"))
    flawless = True
    while batch := list(islice(members, _BATCH)):
        with transaction.atomic():
            if not (writing.lock(collection.pk) and row.exists()):
                actions.delete_files(member.file.name for member in batch)
                return
            actions.submit(collection, batch)
        for member in batch:
            dropped.pop(member.source, None)
            flawless &= member.status != Job.Status.FAILED
        meanwhile()
    missing = collection.documents.filter(pk__in=dropped.values(), origin=file.source)
    if not flawless:  # a document may be missing only because its line, or its inner archive, could not be read
        withdrawal.withdraw(collection.pk, missing, Document.Withdrawal.UNREADABLE)
    elif file.sender_id:
        actions.delete_documents(collection.pk, list(missing.values_list("pk", flat=True)))
    else:
        withdrawal.withdraw(collection.pk, missing, Document.Withdrawal.VANISHED)
