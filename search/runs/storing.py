"""Write a run to its row."""

import hashlib
from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.utils import timezone

from search import access, races, redaction, table_cache
from search.core.passage import Passage
from search.core.record import Record
from search.core.redaction_rules import Policy, redact
from search.index.tables import id_array
from search.models import Consent, Run

# Both lock in the order of `races`.
_HOLD_STORED = f"""
SELECT {races.HOLD}, {redaction.HOLD}, EXISTS (SELECT FROM search_run WHERE id = %(run)s FOR NO KEY UPDATE)
"""
# A passage that is being removed is not waited for: the run keeps a copy of it.
_HOLD_LISTED = f"""
SELECT
    {races.HOLD},
    {redaction.HOLD},
    ARRAY (
        SELECT encode(sha256(convert_to(concat_ws(' ', id, length(context), context, text), 'UTF8')), 'hex')
        FROM search_passage WHERE id = ANY(%(passages)s::bigint[]) FOR KEY SHARE SKIP LOCKED
    ),
    {table_cache.STAMPS}
"""
_CHANGING = (*Run.RECORD_FIELDS, "status", "release", "updated", "collection_id")


def store(run: Run) -> Run:
    """A new run that is yet to be executed, so that it can be watched, or taken over if this process dies."""
    with transaction.atomic():
        races.hold(run.collection_id, run.user_id)
        insert(run)
    return run


def set_record(run: Run, record: Record) -> None:
    """Until the transaction ends, all that it refers to stays. Raises Deleted.

    A document that was deleted during the search is blanked here; one deleted later, by `erase_documents`. The table
    cache catches up with what has changed during the search.
    """
    documents, listed = record.documents, [item.passage for item in record.evidence or ()]
    held: dict[str, int | str | None] = {"collection": run.collection_id, "user": run.user_id if run.is_new else None}
    held |= {"documents": id_array(documents), "passages": id_array(passage.id for passage in listed)}
    with connection.cursor() as cursor:
        cursor.execute(_HOLD_LISTED, held)
        exists, present, digests, stamps = cursor.fetchone()
    table_cache.catch_up(stamps)
    if not exists:
        raise races.Deleted
    record = redact(record, Policy(run.question, documents.difference(present), notice=redaction.DELETED))
    run.pack(record, referenced={item.passage.id for item in record.evidence or () if _digest(item.passage) in digests})


def hold(run: Run) -> bool:
    """Lock a stored run, and keep its documents until the transaction ends. False if any has gone. Raises Deleted."""
    documents = run.record.documents
    held = {"collection": run.collection_id, "user": run.user_id, "documents": id_array(documents), "run": run.pk}
    with connection.cursor() as cursor:
        exists, present, is_stored = cursor.execute(_HOLD_STORED, held).fetchone()
    if not exists:
        raise races.Deleted
    return is_stored and len(present) == len(documents)


def insert(run: Run) -> None:
    run.save(force_insert=True)
    if run.user:
        _consent_to(run.user, run.collections or [run.collection_id])


def update(run: Run) -> bool:
    """False if the run has ended or gone meanwhile."""
    run.updated = timezone.now()
    changed = {name: getattr(run, name) for name in _CHANGING}
    return bool(Run.objects.filter(pk=run.pk, status=Run.Status.RUNNING).update(**changed))


def _consent_to(user: User, searched: Sequence[int]) -> None:
    """To ask in a collection that waits for their word, or to tick it, is a yes."""
    for collection_id in sorted(access.offered_ids(user).intersection(searched)):
        races.hold(collection_id)
        Consent.objects.get_or_create(collection_id=collection_id, user=user)


def _digest(passage: Passage) -> str:
    return hashlib.sha256(f"{passage.id} {len(passage.context)} {passage.context} {passage.text}".encode()).hexdigest()
