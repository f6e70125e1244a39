"""What those who asked are told: that their question has a better answer now, if they may read it."""

from collections.abc import Iterable
from typing import NamedTuple
from uuid import UUID

from django.db.models import Q

from feedback.fixes import sources
from feedback.models import Fix, InboxEntry
from feedback.owners import owner_fields
from search import access
from search.models import Collection, Run
from search.runs.actions import Asker

_ANNOUNCED = 3  # at a time


class Notice(NamedTuple):
    question: str
    run: UUID  # their own, to ask again
    fix: int
    accepted: bool  # the fix is their own correction
    restricted: bool  # their accepted correction is kept from some readers


def by_family(asker: Asker, families: Iterable[UUID]) -> dict[UUID, Notice]:
    """A federated run has the notices of its projections."""
    wanted = list(families)
    projections = Run.objects.filter(origin__family__in=wanted).values_list("family", "origin__family")
    shown_as = {family: family for family in wanted} | dict(projections)
    entries = _settled(asker, Q(case__family__in=list(shown_as)))
    return {shown_as.get(entry.event.family, entry.event.family): _notice(entry) for entry in entries}


def announce(asker: Asker, collection: Collection) -> list[Notice]:
    """Those that they have not been given yet, one for each fix. They are given only once."""
    entries = _settled(asker, Q(collection=collection, announced=False))
    notices = list({entry.fix_id: _notice(entry) for entry in entries}.values())[:_ANNOUNCED]
    told = {notice.fix for notice in notices}
    InboxEntry.objects.filter(pk__in=[entry.pk for entry in entries if entry.fix_id in told]).update(announced=True)
    return notices


def _settled(asker: Asker, which: Q) -> list[InboxEntry]:
    """Nobody is told of a fix that they decided on themselves."""
    if not (asker.user.is_authenticated or asker.visitor):
        return []
    rows = InboxEntry.objects.filter(which, fix__in=Fix.objects.in_force(), **owner_fields(asker)).defer("vector")
    entries = list(rows.select_related("event", "fix", "settlement").prefetch_related("fix__sources").order_by("pk"))
    hidden = access.hidden(asker.user, (entry.collection_id for entry in entries))
    return [
        entry
        for entry in entries
        if entry.fix
        and hidden.isdisjoint([*entry.fix.inherits, *(source.document_id for source in entry.fix.sources.all())])
        and not (entry.user_id and entry.user_id == (entry.settlement or entry.fix).user_id)
    ]


def _notice(entry: InboxEntry) -> Notice:
    assert entry.fix
    accepted = bool(entry.user_id) and entry.fix.user_id == entry.user_id
    restricted = accepted and sources.is_restricted(entry.fix)
    return Notice(entry.event.question, entry.event.run_id, entry.fix.pk, accepted, restricted)
