"""Correct a run: store its child, which `execution` then carries out."""

import hashlib
import json
import uuid
from collections.abc import Sequence
from dataclasses import replace

from django.contrib.auth.models import User
from django.db import transaction

from search import access, races, redaction
from search.core import edits as v
from search.core.passage import Passage
from search.core.record import AppliedEdit, Record, Unedited
from search.messages import Problem
from search.messages import gettext_noop as _
from search.models import Run
from search.pipeline.edits.validation import EditValidator, filters_after, style_after
from search.runs.actions import Asker, count_request
from search.runs.assembly import run_resources
from search.runs.federation import projection, routing
from search.runs.federation.pipeline import members_of


@transaction.atomic(savepoint=False)
def edit(asker: Asker, parent: Run, edits: Sequence[v.Edit], actor: str = "person") -> tuple[Run, bool]:
    """The child run, and whether it is new: a repeated submission gets the first one's. Raises Refused or Busy.

    The child is the asker's own, whoever's the parent is.
    """
    races.hold(parent.collection_id, asker.user.pk)
    count_request(asker)
    parent = access.opened(asker.user, parent)
    user = asker.user if isinstance(asker.user, User) else None
    own = Run.objects.filter(user=user) if user else access.own_runs(asker.user, asker.visitor)
    is_own = (parent.user_id, parent.visitor) == (user and user.pk, "" if user else asker.visitor)
    child = Run(collection=parent.collection, user=user, visitor="" if user else asker.visitor, parent=parent)
    given = [actor, *(edit.model_dump(mode="json") for edit in edits)]
    child.submission = hashlib.sha256(json.dumps(given).encode()).hexdigest()
    record, start = parent.record, validate_edits(parent, edits, str(child.pk), actor)
    start = _with_provenance(start, parent, str(child.pk), asker.user)
    # Documents are locked before runs, in the order that deleting a document takes them.
    if redaction.hold(start.documents | record.documents):
        raise v.Refused("run", Problem(_("A document of this answer has just been deleted. Try again.")))
    if not Run.objects.filter(pk=parent.pk).select_for_update(no_key=True).values_list("pk"):
        raise v.Refused("run", Problem(_("This answer has been deleted.")))
    if repeated := own.filter(parent=parent, submission=child.submission).exclude(status=Run.Status.FAILED).first():
        return access.opened(asker.user, repeated), False
    if undone := [applied.run for applied in record.edits if applied not in start.edits]:
        own.filter(pk__in=undone).update(submission="")  # to make those edits again is no repeat

    child.session, child.previous_id = (parent.session, parent.previous_id) if is_own else (str(uuid.uuid4()), None)
    _inherit(child, parent, start)
    child.origin_id = parent.origin_id if is_own else None
    child.save(force_insert=True)
    if child.projected:
        projection.start_versions(parent, child)
    return child, True


def _with_provenance(start: Record, parent: Run, version: str, author: access.Viewer) -> Record:
    """Note on the version's own edits how far they reach, and what their author may have read before typing them."""

    def noted(applied: AppliedEdit) -> AppliedEdit:
        if isinstance(applied.edit, v.PlanEdit | v.WriteAnswer) and not applied.sources:
            applied = replace(applied, inherits=tuple(sorted(documents_in_view(parent))))
        homes = routing.concerned(applied, parent) if parent.is_federated else {parent.collection_id}
        reaches = {access.reach(author, parent, collection_id) for collection_id in homes}
        return replace(applied, shared=reaches == {"everyone"})

    return replace(start, edits=tuple(noted(applied) if applied.run == version else applied for applied in start.edits))


def documents_in_view(run: Run) -> set[int]:
    """Those that any version has listed, less those that are hidden from this one's viewer."""
    return set().union(*Run.objects.filter(family=run.family).values_list("documents", flat=True)) - run.hidden


def unsaved_child(parent: Run, edits: Sequence[v.Edit]) -> Run:
    """The child that its asker would get for these edits, not stored. Raises Refused."""
    child = Run(collection=parent.collection, user_id=parent.user_id, visitor=parent.visitor, parent=parent)
    _inherit(child, parent, validate_edits(parent, edits, str(child.pk)))
    return child


def validate_edits(parent: Run, edits: Sequence[v.Edit], version: str, actor: str = "person") -> Record:
    """What the next version starts from. Raises Refused."""
    record = parent.record
    if parent.status != Run.Status.DONE or not record.plan:
        raise v.Refused("run", Problem(_("Only a finished search can be corrected.")))

    def elsewhere(pk: int) -> Passage | None:
        if parent.is_federated:
            corpora = [member.resources.corpus for member in members_of(parent).all]
        else:
            corpora = [run_resources(parent, index).corpus] if (index := parent.collection.live_index()) else []
        return next((passage for corpus in corpora for passage in corpus.passages([pk])), None)

    unedited = record.unedited or Unedited(record.plan.bare, parent.filters, parent.style, parent.filters_carry)
    standing = EditValidator(record, unedited, parent.question, elsewhere).admit(edits, version, actor)
    if parent.is_federated:
        routing.require_one_collection([applied for applied in standing if applied.run == version])
    return Record(unedited=unedited, borrowed=record.borrowed, edits=standing)


def _inherit(child: Run, parent: Run, start: Record) -> None:
    assert start.unedited
    for name in (
        "family",
        "question",
        "depth",
        "limit",
        "learn",
        "collections",
        "projected",
        "web",
        "reader",
        "hidden",
    ):
        setattr(child, name, getattr(parent, name))
    child.filters, child.style = filters_after(start.unedited, start.edits), style_after(start.unedited, start.edits)
    child.filters_carry = start.unedited.filters_carry or any(
        isinstance(applied.edit, v.Filter) for applied in start.edits
    )
    child.record = start


def last_step(run: Run) -> list[v.Edit]:
    """The edits that undo the latest submission that still stands. Raises Refused."""
    if not (edits := run.record.edits):
        raise v.Refused("run", Problem(_("There is nothing to undo.")))
    return [v.Undo(edit=applied.id) for applied in reversed(edits) if applied.run == edits[-1].run]
