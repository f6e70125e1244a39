"""Recognise an arriving text as that of a known document, before it can be searched.

A file that comes back under another name is then the same document again, and restrictions follow their text. What a
person uploads is their own decision, and is left alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.db import transaction
from django.db.models import Q

from search.collections import inheritance
from search.index import writing
from search.models import Collection, Document, Fingerprint, Job
from search.models.restrictions import Cover
from search.sources.models import SUSPICION_PERIOD, Entry
from search.text.shingles import Shingles, overlap, sample, shingles

_SAME_DOCUMENT = 0.5  # resemblance
_RELATED = 0.3  # containment
_LEAST_SHARED = 3  # shingles, since a single phrase is shared by chance


@dataclass
class _Known:
    """A document that is restricted or has vanished, or a restricted one that is arriving."""

    source: str
    origin: str
    shingles: Shingles
    is_arriving: bool = False
    vanished: int | None = None  # its id, if it has vanished and can be succeeded


def trace(collection_id: int, jobs: Sequence[Job]) -> None:
    if not (synced := [job for job in jobs if job.sender_id is None]):
        return
    _fingerprint(collection_id)
    with transaction.atomic():
        if not writing.lock(collection_id):
            return
        collection = Collection.objects.get(pk=collection_id)
        cover = Cover.of(collection.restrictions.all())
        known = _known(collection, cover, jobs)
        if not (known or cover):
            return
        arriving = {job: shingles(job.text) for job in synced}
        candidates = _sharing(known, np.concatenate(list(arriving.values())))
        strangers = [job for job, text in arriving.items() if not _recognise(collection, cover, job, text, candidates)]
        _hold_after_departures(collection, cover, strangers)


def _watched(collection_id: int, cover: Cover) -> Q:
    return Q(collection=collection_id) & (cover.rows | Q(withdrawal=Document.Withdrawal.VANISHED))


def _fingerprint(collection_id: int) -> None:
    """Only when something may be compared with them, since most documents never are."""
    cover = Cover.of(Collection(pk=collection_id).restrictions.all())
    lacking = Document.objects.filter(_watched(collection_id, cover), fingerprint=None)
    for pk in lacking.values_list("pk", flat=True):
        with transaction.atomic():
            if document := Document.objects.select_for_update(no_key=True).only("text").filter(pk=pk).first():
                Fingerprint.objects.create(document=document, shingles=sample(shingles(document.text)).tobytes())


def _known(collection: Collection, cover: Cover, jobs: Sequence[Job]) -> list[_Known]:
    returning = set(collection.jobs.filter(status__in=Job.PENDING, replaces=True).values_list("source", flat=True))
    documents = Document.objects.filter(_watched(collection.pk, cover), fingerprint__isnull=False).order_by("pk")
    known = []
    for pk, source, origin, reason, stored in documents.values_list(
        "pk", "source", "origin", "withdrawal", "fingerprint__shingles"
    ):
        has_vanished = reason == Document.Withdrawal.VANISHED and source not in returning
        known.append(_Known(source, origin, np.frombuffer(stored, np.uint32), vanished=pk if has_vanished else None))
    restricted = [job for job in jobs if job.source in cover or job.origin in cover]
    return known + [_Known(job.source, job.origin, sample(shingles(job.text)), is_arriving=True) for job in restricted]


def _sharing(known: Sequence[_Known], arriving: Shingles) -> list[_Known]:
    if not known:
        return []
    owners = np.repeat(np.arange(len(known)), [len(document.shingles) for document in known])
    shared = np.isin(np.concatenate([document.shingles for document in known]), arriving)
    return [known[position] for position in np.unique(owners[shared])]


def _recognise(collection: Collection, cover: Cover, job: Job, text: Shingles, known: Sequence[_Known]) -> bool:
    """Restrict the job as its text demands. True if it is a new version of some document."""
    if not collection.documents.filter(source=job.source).exists():
        _succeed_vanished(collection, job, text, known)
    stored = collection.documents.filter(source=job.source).values_list("text", flat=True).first()
    # What the document said before is already seen by its readers, perhaps because an owner has opened it.
    earlier = None if stored is None else shingles(stored)
    is_restricted = job.source in cover or job.origin in cover
    is_copy = False
    for other in known:
        if other.source == job.source or not (other.source in cover or other.origin in cover):
            continue
        if other.is_arriving and is_restricted:  # neither is the original
            continue
        common = overlap(other.shingles, text, ignored=earlier)
        if common.resemblance == 1:
            _inherit(collection, other, job)
            is_copy = True
        elif common.containment >= _RELATED and common.shared >= _LEAST_SHARED:
            inheritance.hold(collection, _restricted_name(other, cover), job.source)
    return is_copy or (earlier is not None and overlap(sample(earlier), text).containment >= _RELATED)


def _succeed_vanished(collection: Collection, job: Job, text: Shingles, known: Sequence[_Known]) -> None:
    """The vanished document that is most like the job takes its name. It stays withdrawn until the job is done."""
    alike = [(overlap(other.shingles, text).resemblance, other) for other in known if other.vanished]
    resemblance, predecessor = max(alike, key=lambda pair: pair[0], default=(0, None))
    if predecessor and predecessor.vanished and resemblance >= _SAME_DOCUMENT:
        _inherit(collection, predecessor, job)
        inheritance.release(collection, predecessor.source)
        collection.documents.filter(pk=predecessor.vanished).update(source=job.source)
        collection.departures.filter(name__in=[predecessor.source, predecessor.origin]).delete()
        predecessor.vanished, job.replaces = None, True


def _inherit(collection: Collection, known: _Known, job: Job) -> None:
    """A JSONL file's restriction goes to the whole file that its line is now in."""
    if known.origin:
        inheritance.carry_over(collection, known.origin, job.origin or job.source)
    inheritance.carry_over(collection, known.source, job.source)


def _restricted_name(known: _Known, cover: Cover) -> str:
    return known.source if known.source in cover else known.origin


def _hold_after_departures(collection: Collection, cover: Cover, strangers: Sequence[Job]) -> None:
    """An unknown text in a watched folder may be a restricted file that was rewritten as well as renamed."""
    if not strangers:
        return
    recent = collection.departures.filter(left__gte=min(job.created for job in strangers) - SUSPICION_PERIOD)
    departed = [departure.name for departure in recent.exclude(digest="").order_by("-left") if departure.name in cover]
    if not departed:
        return
    names = {job.origin or job.source for job in strangers}
    files = Entry.objects.filter(source__collection=collection, source__kind="folder", name__in=names)
    for name in files.values_list("name", flat=True):
        for former in departed:
            if inheritance.hold(collection, former, name):
                break
