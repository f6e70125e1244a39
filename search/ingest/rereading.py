"""Read a stored file again after an upgrade has changed its parser. The document keeps its id and its feedback.

A migration asks for that by setting `Document.reread_attempts`.
"""

import logging
from collections.abc import Callable, Sequence
from copy import copy
from difflib import SequenceMatcher

import numpy as np
from django.db import transaction
from django.db.models import F

from search import signals
from search.index import writing
from search.index.chunking import Chunk
from search.inference.encoder import Unavailable
from search.ingest import reading, withdrawal
from search.messages import Message, Problem
from search.messages import gettext_noop as _
from search.models import Document, Fingerprint, Index, Passage, PassageAlias
from search.parsers import faults

log = logging.getLogger(__name__)


def reread(index: Index, document: Document, meanwhile: Callable[[], None]) -> None:
    """If the file cannot be read, the document keeps its text and says so. `meanwhile` must leave `index` live."""
    row = Document.objects.filter(pk=document.pk)
    row.update(reread_attempts=F("reread_attempts") - 1)  # first, since the file may kill the worker
    fresh = copy(document)
    try:
        reading.parse(fresh, meanwhile)
        if (fresh.title, fresh.text, fresh.parts) != (document.title, document.text, document.parts):
            _replace(index, document, fresh, meanwhile)
        else:
            row.filter(updated=document.updated).update(date=fresh.date, unread=fresh.unread)
    except Unavailable:
        row.update(reread_attempts=document.reread_attempts)
        raise
    except (Problem, OSError) as error:
        log.warning("Document %s could not be read again, and keeps its text: %s", document.pk, error)
        _note_failure(document, error.message if isinstance(error, Problem) else None)
    row.filter(source=document.source).update(reread_attempts=0)


def _note_failure(document: Document, cause: Message | None) -> None:
    row = Document.objects.filter(pk=document.pk, updated=document.updated)
    note = Message(_("The file could not be read again after an upgrade. This is its text as it was read before."), {})
    row.update(unread=[message.to_json() for message in (note, cause) if message])
    if cause == faults.no_text().message:  # so all that was read before is what its author hid
        withdrawal.withdraw(document.collection_id, row, Document.Withdrawal.UNREADABLE)


def _replace(index: Index, old: Document, new: Document, meanwhile: Callable[[], None]) -> None:
    (plan,) = writing.prepare(index, [new], lambda _share: meanwhile())
    with transaction.atomic():
        writing.lock(old.collection_id)
        untouched = Document.objects.filter(pk=old.pk, source=old.source, updated=old.updated)
        if not untouched.update(**{name: getattr(new, name) for name in reading.PARSED_FIELDS}):
            return
        chunks = [*plan.fresh, *(chunk for _pk, chunk in plan.kept)]
        _save_aliases(old, new, list(Passage.objects.filter(pk__in=plan.stale)), chunks)
        Fingerprint.objects.filter(document=old).delete()
        writing.write(index, [(new, plan)])
        for building in Index.objects.filter(collection=old.collection_id, state=Index.State.BUILDING):
            writing.remove_documents(building, [old.pk])
        signals.passages_replaced.send(Index, collection_id=old.collection_id)


def _save_aliases(old: Document, new: Document, stale: Sequence[Passage], chunks: Sequence[Chunk]) -> None:
    """Each passage that goes is succeeded by the one that covers most of its place in the new text."""
    old_offsets, new_offsets = _aligned_offsets(old, new)
    starts = np.array([chunk.start for chunk in chunks])
    ends = starts + [len(chunk.text) for chunk in chunks]
    successors = {}
    for passage in stale:
        start, end = np.interp([passage.start, passage.start + len(passage.text)], old_offsets, new_offsets)
        successors[passage.text] = chunks[int(np.argmax(np.minimum(ends, end) - np.maximum(starts, start)))].text
    earlier = {alias.former: successors.get(alias.current, alias.current) for alias in old.aliases.all()}
    old.aliases.all().delete()
    PassageAlias.objects.bulk_create(
        PassageAlias(document=old, former=former, current=current)
        for former, current in (earlier | successors).items()
        if former != current
    )


def _aligned_offsets(old: Document, new: Document) -> tuple[list[int], list[int]]:
    """Places in the two texts that correspond: the starts of blocks that are the same, or were changed one for one."""
    old_parts, new_parts = old.parts, new.parts
    old_blocks = [old.text[part.start : part.end] for part in old_parts]
    new_blocks = [new.text[part.start : part.end] for part in new_parts]
    old_offsets, new_offsets = [], []
    for _change, old_from, old_to, new_from, new_to in SequenceMatcher(None, old_blocks, new_blocks).get_opcodes():
        old_run, new_run = old_parts[old_from:old_to], new_parts[new_from:new_to]
        if len(old_run) != len(new_run):
            old_run, new_run = old_run[:1], new_run[:1]
        for old_part, new_part in zip(old_run, new_run, strict=False):
            old_offsets.append(old_part.start)
            new_offsets.append(new_part.start)
    return [*old_offsets, len(old.text)], [*new_offsets, len(new.text)]
