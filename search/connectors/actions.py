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
from search.connectors.git import connector as git
from search.connectors.git import options as git_options
from search.connectors.models import Source, WebSearch
from search.index import lifecycle, writing
from search.ingest import actions, paths, queue
from search.messages import Problem
from search.models import Collection, Job, Role

MOST_SOURCES = 50
RANGES = {"minutes": (1, 43_200), "depth": (0, 20), "pages": (1, 50_000), "rate": (1, 6_000)}
# The options that change what a sync hands in.
_SCOPE = {"depth", "pages", "images", "documents_only", "branch", "paths", "forge"}


def find(user: access.Viewer, slug: str, source_id: int) -> Source:
    if source := access.collection(user, slug, Role.OWNER).sources.filter(pk=source_id).first():
        return source
    raise Http404(_("There is no such source."))


@transaction.atomic
def add(collection: Collection, by: User, location: str, kind: str = "", **options: Any) -> Source:
    """Without a `kind`, the location's form decides its connector. Raises ValidationError, by field."""
    if not writing.lock(collection.pk):
        raise Http404
    location = location.strip()
    if not (connector := registry.by_kind(kind) if kind else registry.for_location(location)):
        raise _invalid(_("Give a web address that starts with http:// or https://, or a folder's full path."))
    try:
        connector.validate(collection, by, location)
    except Problem as problem:
        raise _invalid(problem.message.translated()) from None
    location = connector.normalize(location)
    if collection.sources.filter(location=location).exists():
        raise _invalid(_("This collection already has that source."))
    if _clashes(collection, connector.name_prefix(location)):
        raise _invalid(_("This collection has a folder or repository of that name. Their files' names would clash."))
    if collection.sources.count() >= MOST_SOURCES:
        raise _invalid(_("A collection can have at most %(limit)s sources.") % {"limit": MOST_SOURCES})
    fields = {"minutes": connector.DEFAULT_MINUTES, **_to_fields(connector.KIND, location, options)}
    source = collection.sources.create(kind=connector.KIND, location=location, **fields)
    syncing.take_turn.enqueue(source.pk)
    return source


@transaction.atomic
def update(source: Source, **options: Any) -> None:
    """Raises ValidationError, by field. Other limits start a new sync, and so does the end of a pause."""
    _lock(source)
    fields = _to_fields(source.kind, source.location, options)
    changed = {name for name, value in fields.items() if getattr(source, name) != value}
    for name in changed:
        setattr(source, name, fields[name])
    if changed & _SCOPE:
        source.commit = ""
    if "minutes" in changed and source.synced and source.due > timezone.now():
        source.due = source.synced + timedelta(minutes=source.minutes)
    if changed - {"minutes", "rate"}:
        _make_due(source, again=bool(changed & {*_SCOPE, "credentials"}))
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


def _clashes(collection: Collection, prefix: str) -> bool:
    """Sites may overlap, since an address names the same page in both."""
    taken = (registry.by_kind(other.kind).name_prefix(other.location) for other in collection.sources.all())
    return not paths.is_url(prefix) and prefix in taken


def _to_fields(kind: str, location: str, options: dict[str, Any]) -> dict[str, Any]:
    for name, (low, high) in RANGES.items():
        if not low <= options.get(name, low) <= high:
            raise ValidationError({name: _("Give a number from %(low)s to %(high)s.") % {"low": low, "high": high}})
    if kind == git.KIND:
        return git_options.to_fields(location, options)
    for name in git_options.NAMES:
        if options.get(name):
            raise ValidationError({name: _("Only a Git repository has this option.")})
    return {name: value for name, value in options.items() if name not in git_options.NAMES}


def _invalid(message: str) -> ValidationError:
    return ValidationError({"location": message})
