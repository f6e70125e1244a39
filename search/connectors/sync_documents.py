"""What a sync does to a collection's documents. Each change commits together with the entry that records it."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from django.core.files import File
from django.db import transaction
from django.db.models import F, Q, QuerySet, Value
from django.db.models.functions import Concat, Left, Substr

from search import jobs, limits
from search.connectors.models import Entry, Source
from search.index import writing
from search.ingest import actions as documents
from search.ingest import intake, withdrawal
from search.models import Document, Job


@contextmanager
def changing(source: Source) -> Iterator[QuerySet[Source]]:
    """A transaction, with the source's row. Whatever else changes a source takes the same lock."""
    row = Source.objects.filter(pk=source.pk, paused=False)
    with transaction.atomic():
        if not (writing.lock(source.collection_id) and row.exists()):
            raise jobs.Stopped  # the source has been paused or removed
        yield row


def digest_of(file: "File[bytes]") -> str:
    file.seek(0)
    return hashlib.file_digest(file, "sha256").hexdigest()


def submit(source: Source, entry: Entry, job: Job) -> None:
    try:
        with changing(source) as row:
            documents.submit(source.collection, [job])
            entry.save()
            row.update(changed=F("changed") + 1)
    except jobs.Stopped:
        documents.delete_files([job.file.name])
        raise


def rename(source: Source, old: Entry, name: str) -> None:
    """The document, and each one inside the file, keeps its id, and so its feedback. Restrict the new name first.

    The file is to be submitted again, since its name tells its format and may be its title.
    """
    collection = source.collection
    with changing(source):
        if documents.existing_sources(collection, [name]):
            remove(source, source.entries.filter(pk=old.pk))
            return
        documents.discard(collection.jobs.filter(Q(source=old.name) | Q(origin=old.name)))
        source.entries.filter(name=name).delete()
        source.entries.filter(pk=old.pk).update(name=name, digest="stale", version={})
        collection.documents.filter(source=old.name).update(source=name)
        lines, stem = collection.documents.filter(origin=old.name), f"{old.name}#"
        renamed = Concat(Value(name), Substr("source", len(stem)))
        lines.filter(source__startswith=stem).update(source=Left(renamed, limits.SOURCE_CHARS))
        _rename_members(collection.documents.all(), old.name, name)
        lines.update(origin=name)


def _rename_members(documents: QuerySet[Document], old: str, new: str) -> None:
    """Of an archive or a mail. One whose new name is taken keeps its old one, until the file is read again."""
    taken = set(documents.filter(source__startswith=f"{new}/").values_list("source", flat=True))
    members = list(documents.filter(origin=old, source__startswith=f"{old}/").only("source"))
    for member in members:
        member.source = intake.shortened(new + member.source.removeprefix(old))
    Document.objects.bulk_update([member for member in members if member.source not in taken], ["source"], 500)


def mark_overwritten(collection_id: int, sources: list[str], **_: object) -> None:
    """The next sync puts the source's own version back."""
    entries = Entry.objects.filter(source__collection=collection_id, name__in=sources).exclude(digest="")
    entries.update(digest="stale", version={})


def remove(source: Source, entries: QuerySet[Entry]) -> None:
    """Forget entries that are gone, and withdraw their documents. Call it with the lock held."""
    for names in _sole_names(source, entries):
        documents.discard(source.collection.jobs.filter(Q(source__in=names) | Q(origin__in=names)))
        vanished = withdrawal.from_files(source.collection_id, names)
        withdrawal.withdraw(source.collection_id, vanished, Document.Withdrawal.VANISHED)
        Source.objects.filter(pk=source.pk).update(removed=F("removed") + len(names))
    entries.delete()


def delete_documents(source: Source) -> None:
    """For good. Call it with the lock held."""
    collection = source.collection
    for names in _sole_names(source, source.entries.all()):
        documents.discard(collection.jobs.filter(Q(source__in=names) | Q(origin__in=names)))
        ids = withdrawal.from_files(collection.pk, names).values_list("pk", flat=True)
        documents.delete_documents(collection.pk, list(ids))


def _sole_names(source: Source, entries: QuerySet[Entry]) -> Iterator[set[str]]:
    """In batches, the names of the entries' documents, except those that another source has too."""
    names = iter(entries.exclude(digest="").values_list("name", flat=True))
    others = Entry.objects.filter(source__collection=source.collection_id).exclude(source=source).exclude(digest="")
    while batch := set(islice(names, 500)):
        yield batch.difference(others.filter(name__in=batch).values_list("name", flat=True))


def documents_of(source: Source) -> QuerySet[Document]:
    names = source.entries.exclude(digest="").values("name")
    return source.collection.documents.filter(Q(source__in=names) | Q(origin__in=names))


def jobs_of(source: Source) -> QuerySet[Job]:
    names = source.entries.values("name")
    return source.collection.jobs.filter(Q(source__in=names) | Q(origin__in=names)).defer("text", "layout")
