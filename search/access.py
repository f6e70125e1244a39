"""Who may see and change what. Pages, the API and streams reach collections and their contents only through here.

What a user may not read does not exist for them (404). What they may read but not change is forbidden (403).
"""

from collections.abc import Iterable
from typing import Any, Literal
from uuid import UUID

from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.db.models import Exists, Q, QuerySet
from django.http import Http404
from django.utils.translation import gettext as _

from search import table_cache
from search.core.containers import CONTAINER_SUFFIXES
from search.core.redaction_rules import Policy, redact
from search.models import Collection, Consent, Document, GroupMembership, Job, Role, Run
from search.models.collections import MANUAL, ROLE_TABLES, held_by
from search.models.restrictions import denied_names, hidden_from
from search.redaction import for_viewer

Viewer = User | AnonymousUser
# With "inbox" a correction holds for its author, and waits for an owner. With "run" it goes no further than the run.
Reach = Literal["everyone", "inbox", "self", "run"]


def collections(user: Viewer, at_least: Role = Role.READER) -> QuerySet[Collection]:
    allowed = Q(public=True) if at_least == Role.READER else Q(pk__in=[])
    if isinstance(user, User) and user.is_active:
        allowed |= held_by(user.pk, at_least)
    return Collection.objects.filter(allowed)


def collection(user: Viewer, slug: str, at_least: Role = Role.READER) -> Collection:
    if allowed := _named(user, slug, at_least):
        return allowed
    if _named(user, slug, Role.READER):
        raise PermissionDenied(_("Your role in this collection does not allow that. Ask its owner."))
    raise Http404(_("There is no such collection, or it is not shared with you."))


@table_cache.cached(*ROLE_TABLES)
def _named(user: Viewer, slug: str, at_least: Role) -> Collection | None:
    return collections(user, at_least).filter(slug=slug).first()


@table_cache.cached(*ROLE_TABLES)
def _allows(user: Viewer, collection_id: int, at_least: Role) -> bool:
    return collections(user, at_least).filter(pk=collection_id).exists()


def held(user: Viewer) -> QuerySet[Collection]:
    """Those of which they are a member, but for the manual."""
    if not (isinstance(user, User) and user.is_active):
        return Collection.objects.none()
    return Collection.objects.filter(held_by(user.pk, Role.READER)).exclude(slug=MANUAL)


def held_collection(user: Viewer, slug: str) -> Collection:
    if found := held(user).filter(slug=slug).first():
        return found
    raise Http404(_("There is no such collection, or you are not a member of it."))


def joined(user: Viewer) -> QuerySet[Collection]:
    """“All my collections”. Anyone can make a collection public, or give them a role in it, so neither is enough."""
    said = Consent.objects.filter(user=user.pk).values("collection")
    return held(user).filter(Q(pk__in=said.filter(given=True)) | (Q(pk__in=_vouched(user)) & ~Q(pk__in=said)))


def offered(user: Viewer) -> QuerySet[Collection]:
    """Those in which they have been given a role, and that wait for their yes or no."""
    return held(user).exclude(consents__user=user.pk).exclude(pk__in=_vouched(user))


@table_cache.cached(*ROLE_TABLES, Consent)
def offered_ids(user: Viewer) -> frozenset[int]:
    return frozenset(offered(user).values_list("pk", flat=True))


def _vouched(user: Viewer) -> QuerySet[GroupMembership, Any]:
    return GroupMembership.objects.filter(group__user=user.pk, vouched=True).values("collection")


def has_several(user: Viewer) -> bool:
    return len(joined(user)[:2]) > 1


def chosen(user: Viewer, slugs: Iterable[str]) -> list[Collection]:
    """The collections that they have ticked for a federated search."""
    wanted = set(slugs)
    found = list(collections(user).filter(slug__in=wanted))
    if len(found) < len(wanted):
        raise Http404(_("There is no such collection, or it is not shared with you."))
    return found


def owns(user: Viewer, collection: Collection) -> bool:
    return collection.owner_id == user.pk or _allows(user, collection.pk, Role.OWNER)


def reach(user: Viewer, run: Run, collection_id: int | None = None) -> Reach:
    """Whom their pins, exclusions, plans and verified answers in that run hold for, in one of its collections."""
    collection_id = collection_id or run.collection_id
    if run.is_private:
        return "run"
    if not isinstance(user, User):
        return "self"
    if _allows(user, collection_id, Role.CONTRIBUTOR):
        return "everyone"
    is_member = Collection.objects.filter(held_by(user.pk, Role.READER), pk=collection_id).exists()
    return "inbox" if is_member else "self"


def documents(user: Viewer, collection: Collection) -> QuerySet[Document]:
    """Of a collection that they may read, those that no restriction keeps from them."""
    return collection.documents.searchable().filter(web_result=None).exclude(denied_names(user.pk, collection.pk).rows)


def withdrawn(user: Viewer, collection: Collection) -> QuerySet[Document]:
    """For those who may change the collection."""
    return collection.documents.withdrawn().exclude(denied_names(user.pk, collection.pk).rows)


def jobs(user: Viewer, collection: Collection) -> QuerySet[Job]:
    return collection.jobs.exclude(denied_names(user.pk, collection.pk).rows)


def hidden(user: Viewer, collections: Iterable[int]) -> set[int]:
    """The ids of the documents in those collections that are withdrawn, or that restrictions keep from them."""
    return {pk for collection_id in set(collections) for pk in hidden_from(user.pk, collection_id)}


def document(user: Viewer, slug: str, document_id: int, at_least: Role = Role.READER) -> Document:
    """A web result that only other people's private searches have found does not exist."""
    within = collection(user, slug, at_least)
    listing = Run.objects.filter(Q(learn=True) | Q(user=user.pk), documents__contains=[min(document_id, 2**62)])
    rows = within.documents.searchable().filter(Q(web_result=None) | Exists(listing), pk=document_id)
    if visible := rows.exclude(denied_names(user.pk, within.pk).rows).first():
        return visible
    raise Http404(_("There is no such document. It may have been deleted."))


def original(user: Viewer, slug: str, document_id: int) -> Document:
    """A document whose file they may have. A mail's file holds its attachments."""
    found = document(user, slug, document_id)
    if found.suffix in CONTAINER_SUFFIXES and denied_names(user.pk, found.collection_id).has_part_of(found.source):
        raise PermissionDenied(_("This mail has an attachment that is restricted, and not to you."))
    return found


def runs(user: Viewer) -> QuerySet[Run]:
    """For lists. To show a run's record, take it from `run` or through `opened`."""
    return Run.objects.filter(collection__in=collections(user)).select_related("collection")


def run(user: Viewer, run_id: UUID) -> Run:
    """A run opens for whoever has its unguessable id and may read its collection."""
    stored = Run.objects.select_related("collection").filter(pk=run_id).first()
    if stored and _allows(user, stored.collection_id, Role.READER):
        return opened(user, stored)
    raise Http404(_("There is no such answer, or its collection is not shared with you."))


def opened(user: Viewer, run: Run) -> Run:
    """Without the words and names of documents that are kept from the user. So is whatever is made from it."""
    if run.user_id is None:  # one visitor cannot be told from another here, so none sees the earlier questions
        run.record = redact(run.record, Policy(run.question, context=True))
    return for_viewer(run, user.pk, hidden_from(user.pk, run.collection_id))


def own_runs(user: Viewer, visitor: str = "") -> QuerySet[Run]:
    """Only these are ever listed: nobody browses another person's questions."""
    if isinstance(user, User):
        return runs(user).filter(user=user)
    return runs(user).filter(user=None, visitor=visitor).exclude(visitor="")


def asked(user: Viewer, visitor: str = "") -> QuerySet[Run]:
    """Their own runs as their history has them: a federated run stands for its projections."""
    return own_runs(user, visitor).filter(origin=None)


def require_operator(user: Viewer) -> None:
    """Operators choose what the server downloads and connects to."""
    if not user.is_staff:
        raise PermissionDenied(_("Only an operator of this server can do that."))
