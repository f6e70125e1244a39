"""Every change to a collection's sources that a person can ask for."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext as _

from search import access
from search.connectors import registry, reports, sync_documents, syncing
from search.connectors.models import Source, WebSearch
from search.index import lifecycle, writing
from search.ingest import actions, queue
from search.messages import Problem
from search.models import Collection, Job, Role

MOST_SOURCES = 50
RANGES = {"minutes": (1, 43_200), "depth": (0, 20), "pages": (1, 50_000), "rate": (1, 6_000)}


def find(user: access.Viewer, slug: str, source_id: int) -> Source:
    if source := access.collection(user, slug, Role.OWNER).sources.filter(pk=source_id).first():
        return source
    raise Http404(_("There is no such source."))


@transaction.atomic
def add(collection: Collection, by: User, location: str, **options: Any) -> Source:
    """The location's form decides its connector. Raises ValidationError, by field."""
    if not writing.lock(collection.pk):
        raise Http404
    if not (connector := registry.for_location(location := location.strip())):
        raise _invalid(_("Give a web address that starts with http:// or https://, or a folder's full path."))
    try:
        connector.validate(collection, by, location)
    except Problem as problem:
        raise _invalid(problem.message.translated()) from None
    location = connector.normalize(location)
    if collection.sources.filter(location=location).exists():
        raise _invalid(_("This collection already has that source."))
    if collection.sources.count() >= MOST_SOURCES:
        raise _invalid(_("A collection can have at most %(limit)s sources.") % {"limit": MOST_SOURCES})
    fields = {"minutes": connector.DEFAULT_MINUTES, **_validate_ranges(options)}
    source = collection.sources.create(kind=connector.KIND, location=location, **fields)
    syncing.take_turn.enqueue(source.pk)
    return source


@transaction.atomic
def update(source: Source, **options: Any) -> None:
    """Raises ValidationError, by field. Other limits start a new sync, and so does the end of a pause."""
    _lock(source)
    changed = {name for name, value in _validate_ranges(options).items() if getattr(source, name) != value}
    for name in changed:
        setattr(source, name, options[name])
    if "minutes" in changed and source.synced and source.due > timezone.now():
        source.due = source.synced + timedelta(minutes=source.minutes)
    if changed - {"minutes", "rate"}:
        _make_due(source, again=bool(changed & {"depth", "pages", "images"}))
    source.save()


@transaction.atomic
def sync_now(source: Source) -> None:
    """It also brings back what was deleted by hand, and tries again what failed."""
    _lock(source)
    lacking = source.entries.exclude(digest="")
    for rows in (source.collection.documents.searchable(), source.collection.jobs.filter(status__in=Job.PENDING)):
        lacking = lacking.exclude(name__in=rows.values("source")).exclude(name__in=rows.values("origin"))
    failed = source.entries.filter(name__in=source.collection.jobs.filter(status=Job.Status.FAILED).values("source"))
    for entries in (lacking, failed):
        entries.update(digest="stale", version={})
    source.paused = False
    _make_due(source, again=True)
    source.save()


@transaction.atomic
def remove(source: Source, keep_documents: bool) -> None:
    _lock(source)
    if not keep_documents:
        vanished = reports.vanished_documents(source).values_list("pk", flat=True)
        actions.delete_documents(source.collection_id, list(vanished))
        sync_documents.delete_documents(source)
    source.delete()


@transaction.atomic
def switch_web(collection: Collection, on: bool) -> None:
    """Raises ValidationError."""
    if not (on and writing.lock(collection.pk)):
        WebSearch.objects.filter(collection=collection).delete()
        return
    if not settings.WHETSTONE_SEARXNG_URL:
        raise ValidationError({"enabled": _("An operator must first set WHETSTONE_SEARXNG_URL.")})
    WebSearch.objects.get_or_create(collection=collection)
    if not collection.live_index():  # results need one, even where there are no documents
        lifecycle.reconsider(collection.pk)
        queue.wake(collection.pk)


def _lock(source: Source) -> None:
    if not (writing.lock(source.collection_id) and Source.objects.filter(pk=source.pk).exists()):
        raise Http404(_("There is no such source."))
    source.refresh_from_db()


def _make_due(source: Source, again: bool) -> None:
    """A sync that is under way may have passed the change, so another follows it."""
    source.due, source.again = min(source.due, timezone.now()), source.again or again
    syncing.take_turn.enqueue(source.pk)


def _validate_ranges(options: dict[str, Any]) -> dict[str, Any]:
    for name, (low, high) in RANGES.items():
        if not low <= options.get(name, low) <= high:
            raise ValidationError({name: _("Give a number from %(low)s to %(high)s.") % {"low": low, "high": high}})
    return options


def _invalid(message: str) -> ValidationError:
    return ValidationError({"location": message})
