"""Who may see and change what. Pages, the API and streams reach collections and their contents only through here.

What a user may not read does not exist for them (404). What they may read but not change is forbidden (403).
"""

from uuid import UUID

from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import Http404
from django.utils.translation import gettext as _

from search.models import Collection, Document, Membership, Role, Run

Viewer = User | AnonymousUser


def collections(user: Viewer, at_least: Role = Role.READER) -> QuerySet[Collection]:
    allowed = Q(public=True) if at_least == Role.READER else Q(pk__in=[])
    if isinstance(user, User) and user.is_active:
        joined = Membership.objects.filter(user=user, role__gte=at_least).values("collection")
        allowed |= Q(owner=user) | Q(pk__in=joined)
    return Collection.objects.filter(allowed)


def collection(user: Viewer, slug: str, at_least: Role = Role.READER) -> Collection:
    if found := collections(user, at_least).filter(slug=slug).first():
        return found
    if collections(user).filter(slug=slug).exists():
        raise PermissionDenied(_("Your role in this collection does not allow that. Ask its owner."))
    raise Http404(_("There is no such collection, or it is not shared with you."))


def document(user: Viewer, slug: str, document_id: int, at_least: Role = Role.READER) -> Document:
    if found := collection(user, slug, at_least).documents.filter(pk=document_id).first():
        return found
    raise Http404(_("There is no such document. It may have been deleted."))


def runs(user: Viewer) -> QuerySet[Run]:
    return Run.objects.filter(collection__in=collections(user)).select_related("collection")


def run(user: Viewer, run_id: UUID) -> Run:
    """A run opens for whoever has its unguessable id and may read its collection."""
    if found := runs(user).filter(pk=run_id).first():
        return found
    raise Http404(_("There is no such answer, or its collection is not shared with you."))


def own_runs(user: Viewer, visitor: str = "") -> QuerySet[Run]:
    """Only these are ever listed: nobody browses another person's questions."""
    if isinstance(user, User):
        return runs(user).filter(user=user)
    return runs(user).filter(user=None, visitor=visitor).exclude(visitor="")


def require_operator(user: Viewer) -> None:
    """Operators choose what the server downloads and connects to."""
    if not user.is_staff:
        raise PermissionDenied(_("Only an operator of this server can do that."))
