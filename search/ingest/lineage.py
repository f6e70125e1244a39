"""Recognise an arriving text as that of a known document, before it can be searched.

A file that comes back under another name is then the same document again, and restrictions follow their text. What a
person uploads is their own decision, so an uploaded archive is compared only with its own earlier version.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.db import transaction
from django.db.models import Q

from search.index import writing
from search.ingest import expansion
from search.models import Collection, Document, Fingerprint, Job
from search.models.documents import SUSPICION_PERIOD
from search.models.restrictions import Cover
from search.restrictions.inheritance import Inheritance, Rule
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
    synced, containers = [job for job in jobs if job.sender_id is None], expansion.uploaded_containers(jobs)
    if not (synced or containers):
        return
    _fingerprint(collection_id)
    with transaction.atomic():
        if not writing.lock(collection_id):
            return
        collection = Collection.objects.get(pk=collection_id)
        cover = Cover.from_restrictions(collection.restrictions.all())
        known = _known(collection, cover, jobs)
        if not (known or cover):
            return
        for origin in containers:
            if earlier := [other for other in known if other.origin == origin and not other.is_arriving]:
                _trace_among(collection, earlier, [job for job in jobs if job.origin == origin and job.sender_id])
        if synced:
            _trace_among(collection, known, synced)


def _trace_among(collection: Collection, known: Sequence[_Known], jobs: Sequence[Job]) -> None:
    arriving = {job: shingles(job.text) for job in jobs}
    tracer = _Tracer(collection, _sharing(known, np.concatenate(list(arriving.values()))))
    tracer.hold_after_departures([job for job, text in arriving.items() if not tracer.recognise(job, text)])


def _watched(collection_id: int, cover: Cover) -> Q:
    return Q(collection=collection_id) & (cover.rows | Q(withdrawal=Document.Withdrawal.VANISHED))


def _fingerprint(collection_id: int) -> None:
    """Only when something may be compared with them, since most documents never are."""
    cover = Cover.from_restrictions(Collection(pk=collection_id).restrictions.all())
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


class _Tracer:
    def __init__(self, collection: Collection, known: Sequence[_Known]) -> None:
        self._collection, self._inheritance = collection, Inheritance(collection)
        self._vanished = [other for other in known if other.vanished]
        self._by_rules: defaultdict[frozenset[Rule], list[_Known]] = defaultdict(list)
        for other in known:
            self._by_rules[self._inheritance.covering(other.source, other.origin)].append(other)

    def recognise(self, job: Job, text: Shingles) -> bool:
        """Restrict the job as its text demands. True if it is a copy or a new version of some document."""
        same_name = self._collection.documents.filter(source=job.source).values_list("text", flat=True)
        if not same_name.exists():
            self._succeed_vanished(job, text)
        # What the document said before is already seen by its readers, perhaps because an owner has opened it.
        stored = same_name.first()
        earlier = None if stored is None else shingles(stored)
        is_copy = False
        for other in self._more_restricted_than(job):
            common = overlap(other.shingles, text, ignored=earlier)
            if common.shared and common.resemblance == 1:
                self._inherit(other, job)
                is_copy = True
            elif common.shared >= _LEAST_SHARED and common.containment >= _RELATED:
                for name in filter(None, (other.origin, other.source)):
                    self._inheritance.hold(name, job.source)
        return is_copy or (earlier is not None and overlap(sample(earlier), text).containment >= _RELATED)

    def hold_after_departures(self, strangers: Sequence[Job]) -> None:
        """An unknown text in a folder or repository may be a restricted file that was rewritten as well as renamed."""
        if not strangers:
            return
        since = min(job.created for job in strangers) - SUSPICION_PERIOD
        departures = self._collection.departures.filter(missing=True, left__gte=since).exclude(digest="")
        latest = {self._inheritance.covering(file.name): file.name for file in departures.order_by("left")}
        names = {job.origin or job.source for job in strangers}
        files = self._collection.sources.filter(kind__in=["folder", "git"], entries__name__in=names)
        for name in files.values_list("entries__name", flat=True) if latest else ():
            for former in latest.values():
                self._inheritance.hold(former, name)

    def _more_restricted_than(self, job: Job) -> list[_Known]:
        """Of two restricted texts that arrive together, neither is the original."""
        is_restricted = bool(self._inheritance.covering(job.source, job.origin))
        return [
            other
            for rules, others in self._by_rules.items()
            if self._inheritance.unmet(rules, job.source, job.origin)
            for other in others
            if other.source != job.source and not (other.is_arriving and is_restricted)
        ]

    def _succeed_vanished(self, job: Job, text: Shingles) -> None:
        """The vanished document that is most like the job takes its name. It stays withdrawn until the job is done."""
        alike = [(overlap(other.shingles, text).resemblance, other) for other in self._vanished if other.vanished]
        resemblance, predecessor = max(alike, key=lambda pair: pair[0], default=(0, None))
        if predecessor and predecessor.vanished and resemblance >= _SAME_DOCUMENT:
            self._inherit(predecessor, job)
            self._inheritance.release(predecessor.source)
            self._collection.documents.filter(pk=predecessor.vanished).update(source=job.source)
            self._collection.departures.filter(name__in=[predecessor.source, predecessor.origin]).update(missing=False)
            predecessor.vanished, job.replaces = None, True

    def _inherit(self, known: _Known, job: Job) -> None:
        """A JSONL file's restriction goes to the whole file that its line is now in."""
        if known.origin:
            self._inheritance.carry_over(known.origin, job.origin or job.source)
        self._inheritance.carry_over(known.source, job.source)
