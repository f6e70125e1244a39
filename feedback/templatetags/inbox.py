"""The inbox on other pages: an owner's count, and the notes for those who asked."""

from collections.abc import Iterable
from uuid import UUID

from django import template
from django.http import HttpRequest
from django.utils.translation import gettext as _

from feedback.inbox import notices, ranking
from feedback.inbox.items import STALE
from feedback.models import Fix, InboxEntry
from search import access
from search.core.conversation import own_words
from search.models import Collection, Run
from search.pages.requests import viewer

register = template.Library()
register.filter("own_words", own_words)


@register.simple_tag
def inbox_count(user: access.Viewer, collection: Collection) -> int:
    """Its open items. It is 0 for all but its owners."""
    return ranking.count_open(collection) if user.is_authenticated and access.owns(user, collection) else 0


@register.simple_tag
def settled_note(request: HttpRequest, run: Run) -> notices.Notice | None:
    notice = notices.by_family(viewer(request), [run.family]).get(run.family)
    return None if notice and any(fix.id == notice.fix for fix in run.record.fixes) else notice


@register.simple_tag
def settled_notes(request: HttpRequest, runs: Iterable[Run]) -> dict[UUID, notices.Notice]:
    return notices.by_family(viewer(request), (run.family for run in runs))


@register.simple_tag
def announce_settled(request: HttpRequest, collection: Collection) -> list[notices.Notice]:
    return notices.announce(viewer(request), collection) if request.method == "GET" else []


@register.filter
def reason_name(reason: str) -> str:
    return _("Stale answer") if reason == STALE else str(InboxEntry.Reason(reason).label)


@register.filter
def fix_name(kind: str) -> str:
    return str(Fix.Kind(kind).label)
