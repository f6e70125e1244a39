"""A run as one reader may see it. The stored run stays whole, for others and for when a restriction is lifted."""

from collections.abc import Set
from dataclasses import replace
from typing import TypeVar
from uuid import UUID

from search.edits import vocabulary as v
from search.messages import Message
from search.messages import gettext_noop as _
from search.models import Run
from search.models.restrictions import secret_among
from search.pipeline.types import Applied, Filters, Record
from search.runs import redaction

Naming = TypeVar("Naming", Filters, v.Filter)

_NOTICE = Message(_("This answer drew on a document that is not shared with you. Ask again for one of your own."))
BLANK = "…"
_NAMES = ("sources", "exclude_sources")


def veiled(run: Run, reader: int | None, hidden: frozenset[int]) -> Run:
    """The same object, changed in memory. In the reader's own run, names that they typed in a filter stay."""
    run.reader, run.hidden = reader, hidden
    if hidden:
        run.record = without(run.record, hidden, run.question)
    if run.user_id != reader:
        _unname(run)
    return run


def beside(run: Run, other: Run) -> Run:
    """Another run of the same collection, for the same reader."""
    return veiled(other, run.reader, run.hidden)


def forget(restricted: Set[int]) -> set[UUID]:
    """For documents that are being deleted: what their restriction hid goes for good. Returns those runs' families."""
    families = set()
    quoting = Run.objects.filter(documents__overlap=list(restricted)).order_by("pk")
    for run in quoting.select_for_update().iterator(200) if restricted else ():
        run.record = without(run.record, restricted, run.question, redaction.NOTICE)
        run.save(update_fields=["record_data", "documents", "updated"])
        families.add(run.family)
    return families


def without(record: Record, hidden: Set[int], question: str, notice: Message = _NOTICE) -> Record:
    """As if those documents were deleted, and also without what a person or a model wrote after reading one."""
    if not (held := record.documents & hidden):
        return record
    was_read = not held.isdisjoint((*record.borrowed, *(item.passage.document for item in record.kept)))
    gone = {item.passage.id for item in record.evidence or () if item.passage.document in held}
    if record.plan and (record.plan.edited or any(step.kind not in ("", "side") for step in record.plan.subqueries)):
        record = replace(record, borrowed=(*record.borrowed, *held))  # which takes the plan back to the question
    left = redaction.without(record, held, question, notice)
    if was_read:
        quoted = tuple(each for each in left.sentences if each.origin == "source")
        left = left.with_notice(*[notice] * (quoted != left.sentences))
        edits = tuple(each for each in left.edits if not each.sentence)
        left = replace(left, sentences=quoted, written=None, draft="", prompt=None, trace=None, edits=edits, model="")
    return replace(
        left,
        evidence=left.evidence
        and tuple(replace(item, signals={}, shares={}, score=0) if item.deleted else item for item in left.evidence),
        searches=tuple(
            replace(each, hits=tuple(hit for hit in each.hits if hit.passage not in gone)) for each in left.searches
        ),
    )


def _unname(run: Run) -> None:
    """A blank takes a name's place, so that a filter is never wider for it."""
    record = run.record
    namings: list[Filters | v.Filter] = [run.filters, *(e.edit for e in record.edits if isinstance(e.edit, v.Filter))]
    namings += [record.unedited.filters] if record.unedited else []
    named = {name for each in namings for field in _NAMES for name in getattr(each, field)}
    if not (secret := secret_among(named, run.reader, run.collection_id)):
        return

    def blanked(given: Naming) -> Naming:
        lists = {field: getattr(given, field) for field in _NAMES if getattr(given, field)}
        fields = {field: tuple(BLANK if name in secret else name for name in lists[field]) for field in lists}
        return replace(given, **fields) if isinstance(given, Filters) else given.model_copy(update=fields)  # type: ignore[arg-type]

    def edit(applied: Applied) -> Applied:
        return replace(applied, edit=blanked(applied.edit)) if isinstance(applied.edit, v.Filter) else applied

    run.filters = blanked(run.filters)
    run.record = replace(
        record,
        edits=tuple(map(edit, record.edits)),
        unedited=record.unedited and replace(record.unedited, filters=blanked(record.unedited.filters)),
        searches=tuple(replace(each, filters=blanked(each.filters)) for each in record.searches),
    )
