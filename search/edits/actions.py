"""Correct a run: store its child, which `execution` then carries out."""

import hashlib
import json
import uuid
from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction

from search import access
from search.edits import vocabulary as v
from search.edits.admission import Admission, filters_after, style_after
from search.index.corpus import PostgresCorpus
from search.messages import Problem
from search.messages import gettext_noop as _
from search.models import Run
from search.pipeline.types import Passage, Record, Unedited
from search.runs import redaction
from search.runs.actions import Asker, count_request


@transaction.atomic
def edit(asker: Asker, parent: Run, edits: Sequence[v.Edit]) -> tuple[Run, bool]:
    """The child run, and whether it is new: a repeated submission gets the first one's. Raises Refused or Busy.

    The child is the asker's own, whoever's the parent is.
    """
    count_request(asker)
    record = parent.record
    if parent.status != Run.Status.DONE or not record.plan:
        raise v.Refused("run", Problem(_("Only a finished search can be corrected.")))
    own = access.own_runs(asker.user, asker.visitor)
    user = asker.user if isinstance(asker.user, User) else None
    is_own = (parent.user_id, parent.visitor) == (user and user.pk, "" if user else asker.visitor)
    child = Run(collection=parent.collection, user=user, visitor="" if user else asker.visitor, parent=parent)
    child.submission = hashlib.sha256(json.dumps([each.model_dump(mode="json") for each in edits]).encode()).hexdigest()

    def elsewhere(pk: int) -> Passage | None:
        index = parent.collection.live_index()
        return next(iter(PostgresCorpus(index).passages([pk])), None) if index else None

    unedited = record.unedited or Unedited(record.plan, parent.filters, parent.style, parent.filters_carry)
    start = Record(unedited=unedited, borrowed=record.borrowed)
    start = start.with_edits(Admission(record, unedited, parent.question, elsewhere).admit(edits, str(child.pk)))
    # Documents are locked before runs, in the order that deleting a document takes them.
    if redaction.hold(start.documents | record.documents):
        raise v.Refused("run", Problem(_("A document of this answer has just been deleted. Try again.")))
    if not Run.objects.filter(pk=parent.pk).select_for_update(no_key=True).values_list("pk"):
        raise v.Refused("run", Problem(_("This answer has been deleted.")))
    if repeated := own.filter(parent=parent, submission=child.submission).exclude(status=Run.Status.FAILED).first():
        return repeated, False
    if undone := [each.run for each in record.edits if each not in start.edits]:
        own.filter(pk__in=undone).update(submission="")  # to make those edits again is no repeat

    child.session, child.previous_id = (parent.session, parent.previous_id) if is_own else (str(uuid.uuid4()), None)
    for name in ("family", "question", "depth", "limit", "learn"):
        setattr(child, name, getattr(parent, name))
    child.filters, child.style = filters_after(unedited, start.edits), style_after(unedited, start.edits)
    child.filters_carry = unedited.filters_carry or any(isinstance(each.edit, v.Filter) for each in start.edits)
    child.record = start
    child.save(force_insert=True)
    return child, True


def last_step(run: Run) -> list[v.Edit]:
    """The edits that undo the latest submission that still stands. Raises Refused."""
    if not (edits := run.record.edits):
        raise v.Refused("run", Problem(_("There is nothing to undo.")))
    return [v.Undo(edit=each.id) for each in reversed(edits) if each.run == edits[-1].run]
