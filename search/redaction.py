"""Hide text in runs: in memory for one viewer, and for good when a document or an account is deleted."""

from collections.abc import Set
from dataclasses import replace
from uuid import UUID

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import F, OuterRef, Q, QuerySet, Subquery

from search.core import edits as v
from search.core.question import Filters, Style
from search.core.redaction_rules import BLANK, Policy, blank_names, redact
from search.messages import Message
from search.messages import gettext_noop as _
from search.models import Run
from search.models.restrictions import secret_among
from search.pipeline.edits.validation import style_after

DELETED = Message(_("A document that this answer drew on has been deleted, and its words with it."))
NOT_SHARED = Message(
    _("This answer drew on a document that is withdrawn, or not shared with you. Ask again for one of your own.")
)
HOLD = "ARRAY (SELECT id FROM search_document WHERE id = ANY(%(documents)s::bigint[]) ORDER BY id FOR KEY SHARE)"
_OPENING_CHARS = 20  # of a question, which a follow-up's context may cut short


def for_viewer(run: Run, viewer: int | None, hidden: frozenset[int]) -> Run:
    """Document ACL filter: the same object, changed in memory only, so all comes back when a restriction is lifted.

    In the viewer's own run, names that they typed in a filter stay, and so do their earlier questions. A federated
    run also loses all that came from collections which the viewer may not search.
    """
    run.reader, run.hidden = viewer, hidden
    run.forget_searched()
    readable = [collection.pk for collection in run.searched] if run.is_federated else [run.collection_id]
    closed = set(run.collections).difference(readable)
    if run.is_federated:
        run.hidden = hidden = hidden | run.hidden_among(readable)
    names = _named_sources(run) if run.user_id != viewer else set()
    if not closed:  # or else any name may be of a document there
        names = {name for pk in readable for name in secret_among(names, viewer, pk)}
    if hidden or names or closed:
        policy = Policy(run.question, hidden, True, names, collections=closed, notice=NOT_SHARED)
        run.record = redact(run.record, policy)
    if run.user_id != viewer:
        run.record = redact(run.record, Policy(run.question, context=True))
    if names:
        filters = run.filters
        run.filters = replace(
            filters,
            sources=blank_names(filters.sources, names),
            exclude_sources=blank_names(filters.exclude_sources, names),
        )
    return run


def for_same_viewer(run: Run, other: Run) -> Run:
    """Another run of the same collection, as the viewer of `run` may see it."""
    return for_viewer(other, run.reader, run.hidden)


def _named_sources(run: Run) -> set[str]:
    record = run.record
    filters: list[Filters | v.Filter] = [run.filters, *(search.filters for search in record.searches)]
    filters += [applied.edit for applied in record.edits if isinstance(applied.edit, v.Filter)]
    if record.unedited:
        filters.append(record.unedited.filters)
    return {name for given in filters for name in (*given.sources, *given.exclude_sources)}


def hold(documents: Set[int]) -> set[int]:
    """Keep the documents from being deleted until the transaction ends. Returns those that are gone already."""
    if not documents:
        return set()
    with connection.cursor() as cursor:
        (present,) = cursor.execute(f"SELECT {HOLD}", {"documents": list(documents)}).fetchone()
    return set(documents).difference(present)


def erase_documents(documents: Set[int], restricted: Set[int]) -> set[UUID]:
    """For documents that are being deleted. What a restriction hid of some of them goes for good too.

    Returns the families of the runs that held a restricted one.
    """
    families = set()
    quoting = Run.objects.filter(documents__overlap=list(documents)).order_by("pk")
    for run in quoting.select_for_update(no_key=True).iterator(200):
        if not restricted.isdisjoint(run.documents):
            families.add(run.family)
        record = redact(run.record, Policy(run.question, restricted, restricted=True, notice=DELETED))
        run.save_redacted(redact(record, Policy(run.question, documents, notice=DELETED)))
    return families


def erase_collection(collection_id: int) -> None:
    """Take a collection that is being deleted out of the federated runs that are filed under others."""
    others = Run.objects.filter(collections__contains=[collection_id]).exclude(collection=collection_id)
    for run in others.order_by("pk").select_for_update(no_key=True).iterator(200):
        documents = {document for document, home in run.homes.items() if home == collection_id}
        policy = Policy(run.question, documents, restricted=True, collections={collection_id}, notice=DELETED)
        run.save_redacted(redact(run.record, policy))


def erase_context(later: QuerySet[Run], question: str) -> set[UUID]:
    """Take a deleted question out of the runs that followed it up. Returns their families."""
    families = set()
    for run in later.select_for_update(no_key=True).order_by("pk"):
        record = run.record
        plan = record.unedited.plan if record.unedited else record.plan
        if plan and question[:_OPENING_CHARS] in (plan.standalone if plan.more else plan.context):
            run.save_redacted(redact(record, Policy(run.question, context=True)))
            families.add(run.family)
    return families


@transaction.atomic
def erase_user(user: User) -> dict[UUID, bool]:
    """Take a person's words out of the runs that others made from theirs.

    Returns the families that were changed, each with whether its question was the person's.
    """
    theirs = Run.objects.filter(user=user)
    related = Q(family__in=theirs.values("family")) | Q(previous__user=user)
    first = Run.objects.filter(family=OuterRef("family")).order_by("created").values("user")[:1]
    others = Run.objects.filter(related).exclude(user=user)
    others = others.annotate(starter=Subquery(first), led=F("previous__user"), led_style=F("previous__style_data"))
    versions = set(map(str, theirs.filter(parent__isnull=False).values_list("pk", flat=True)))
    changed: dict[UUID, bool] = {}
    for run in others.select_for_update(of=["self"], no_key=True).order_by("pk"):
        asked, followed = run.starter == user.pk, run.led == user.pk
        if not (asked or followed or any(applied.run in versions for applied in run.record.edits)):
            continue
        changed[run.family] = asked
        first_style = run.record.unedited.style if run.record.unedited else run.style
        user_style = asked or (followed and first_style == Run(style_data=run.led_style).style)
        if asked:
            run.question = BLANK
        record = redact(run.record, Policy(run.question, user_versions=versions, user_style=user_style))
        if record.unedited:
            run.style = style_after(record.unedited, record.edits)
        elif user_style:
            run.style = Style()
        run.save_redacted(record, "question", "style_data")
    return changed
