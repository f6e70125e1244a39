"""What several pages show: the recent threads, the place that dropped files go to, and the language of a text."""

from typing import Any

from django import template
from django.contrib.auth.models import User
from django.db.models import Count
from django.http import HttpRequest
from django.utils.translation import gettext as _

from search import access, parsers
from search.core.record import Record
from search.ingest import intake
from search.models import Collection, Role
from search.pages.actions import find_personal
from search.pages.presenters import sources
from search.pages.requests import asked
from search.runs.presentation.outline import once_each
from search.startup import MANUAL
from search.text.language_tags import language_of

THREADS = 12
OFFERS = 3

register = template.Library()
register.filter("lang", language_of)


@register.filter
def name_for(collection: Collection, viewer: access.Viewer) -> str:
    """Names are not unique, so another person's collection carries its owner's. Visitors are shown no usernames."""
    if not viewer.is_authenticated or collection.owner_id == viewer.pk:
        return collection.name
    return _("%(name)s (by %(owner)s)") % {"name": collection.name, "owner": collection.owner.username}


@register.filter
def percent(value: int | str, axis: str) -> str:
    """The classes that set `--x` or `--y` in base.css. The content security policy allows no style attribute."""
    tens, ones = divmod(min(100, max(0, int(value or 0))), 10)
    return f"{axis}-tens-{tens} {axis}-ones-{ones}"


@register.filter
def answer_text(record: Record) -> str:
    """For a preview, in which the key sentence is said once."""
    return "".join(said.sentence.gap + said.sentence.text for said in once_each(record)).strip()


@register.filter
def owns(viewer: access.Viewer, collection: Collection) -> bool:
    return access.owns(viewer, collection)


@register.simple_tag
def collections_with_holds(user: access.Viewer) -> list[Collection]:
    """Those that they own, each with how many `holds` wait for a decision."""
    if not isinstance(user, User):
        return []
    owned = access.collections(user, Role.OWNER)
    return list(owned.filter(restrictions__undecided=True).annotate(holds=Count("restrictions")).order_by("name"))


@register.simple_tag
def offered_collections(user: access.Viewer) -> list[Collection]:
    """The first few that wait for their yes or no."""
    return list(access.offered(user).select_related("owner").order_by("pk")[:OFFERS])


@register.simple_tag
def recent_threads(request: HttpRequest) -> list[dict[str, Any]]:
    """Each is named after an early question and opens at its latest."""
    threads: dict[str, dict[str, Any]] = {}
    for run in asked(request).values("id", "session", "question")[: 10 * THREADS]:
        threads.setdefault(run["session"], dict(run))["question"] = run["question"]
    return list(threads.values())[:THREADS]


@register.simple_tag
def source_choices(
    user: access.Viewer, within: Collection | list[Collection] | None, chosen: list[str] | None
) -> list[tuple[str, bool]]:
    collections = [within] if isinstance(within, Collection) else within or []
    return sources.choices(user, collections, [parsers.clean(source) for source in chosen or ()])


@register.simple_tag
def drop_target(user: access.Viewer, collection: Collection | str) -> dict[str, Any]:
    """`here` is the page's collection if files may go into it. Otherwise they go to `personal` or one of `others`."""
    if not isinstance(user, User):
        return {}
    writable = access.collections(user, Role.CONTRIBUTOR).exclude(slug=MANUAL).select_related("owner")
    target: dict[str, Any] = {
        "suffixes": ", ".join(sorted(parsers.SUFFIXES)),
        "suggested_kinds": parsers.SUGGESTED_KINDS,
        "max_bytes": parsers.MAX_FILE_BYTES,
        "too_large": intake.too_large().message.translated(),
    }
    if isinstance(collection, Collection) and writable.contains(collection):
        return target | {"here": collection}
    personal = find_personal(user)
    return target | {"personal": personal, "others": writable.exclude(pk=personal.pk) if personal else writable}
