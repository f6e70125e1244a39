"""Take a person's words out of the runs that others made from theirs."""

from dataclasses import replace
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import F, OuterRef, Q, Subquery

from search.edits.admission import style_after
from search.models import Run
from search.pipeline.types import Plan, Record, Style
from search.runs.veiling import BLANK


def disown(user: User) -> dict[UUID, bool]:
    """Returns the families that were changed, each with whether its question was the user's."""
    theirs = Run.objects.filter(user=user)
    related = Q(family__in=theirs.values("family")) | Q(previous__user=user)
    first = Run.objects.filter(family=OuterRef("family")).order_by("created").values("user")[:1]
    others = Run.objects.filter(related).exclude(user=user).annotate(starter=Subquery(first), led=F("previous__user"))
    versions = set(map(str, theirs.filter(parent__isnull=False).values_list("pk", flat=True)))
    changed: dict[UUID, bool] = {}
    for run in others.select_for_update(of=["self"]).order_by("pk"):
        asked = run.starter == user.pk
        if asked or run.led == user.pk or any(each.run in versions for each in run.record.edits):
            changed[run.family] = asked
            run.question = BLANK if asked else run.question
            run.record = record = _without(run.record, run.question, versions, asked)
            run.style = style_after(record.unedited, record.edits) if record.unedited else run.style
            run.save(update_fields=["question", "record_data", "documents", "style_data", "updated"])
    return changed


def _without(record: Record, question: str, versions: set[str], asked: bool) -> Record:
    """The plan goes back to the bare question, and only sentences that are quoted, or someone else's, stay."""
    edits = tuple(each for each in record.edits if each.run not in versions and not each.subquery)
    standing, plan = {each.id for each in edits}, Plan.of(question, [question])
    unedited = record.unedited and replace(
        record.unedited, plan=plan, style=Style() if asked else record.unedited.style
    )
    return replace(
        record,
        plan=record.plan and plan,
        unedited=unedited,
        edits=edits,
        sentences=tuple(each for each in record.sentences if each.origin == "source" or each.edit in standing),
        written=None,
        searches=(),
        notices=(),
        prompt=None,
        trace=None,
        draft="",
    )
