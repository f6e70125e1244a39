"""Blank a deleted document's text in the runs that quote it."""

from collections.abc import Set
from dataclasses import replace

from django.db import connection

from search.messages import Message
from search.messages import gettext_noop as _
from search.models import Run
from search.pipeline.types import Evidence, Passage, Plan, Record, Sentence

NOTICE = Message(_("A document that this answer drew on has been deleted, and its words with it."))


def hold(documents: Set[int]) -> set[int]:
    """Keep the documents from being deleted until the transaction ends. Returns those that are gone already."""
    if not documents:
        return set()
    with connection.cursor() as cursor:
        cursor.execute("SELECT id FROM search_document WHERE id = ANY(%s) ORDER BY id FOR KEY SHARE", [list(documents)])
        return set(documents) - {pk for (pk,) in cursor.fetchall()}


def forget(documents: Set[int]) -> None:
    quoting = Run.objects.filter(documents__overlap=list(documents)).order_by("pk")
    for run in quoting.select_for_update().iterator(200):
        run.record = without(run.record, documents, run.question)
        run.save(update_fields=["record_data", "documents", "updated"])


def without(record: Record, documents: Set[int], question: str, notice: Message = NOTICE) -> Record:
    if not documents.isdisjoint(record.borrowed):
        record = _with_plan_as_typed(record, question)
    if documents.isdisjoint(record.documents):
        return record
    edits = tuple(each for each in record.edits if documents.isdisjoint(p.document for p in each.passages))
    standing = {each.id for each in edits}
    gone = {item.passage.id: item for item in record.evidence or () if item.passage.document in documents}
    was_read = any(item.kept for item in gone.values())

    def stays(sentence: Sentence) -> bool:
        if sentence.origin == "user":
            return sentence.edit in standing
        # A model's sentence that cites nothing may have come from any passage that the model was given.
        cited = {citation.passage for citation in sentence.citations}
        return cited.isdisjoint(gone) if cited else not was_read

    steps = record.plan.subqueries if record.plan else ()
    if record.plan and any(step.found and step.found.document in documents for step in steps):
        # Later steps were searched for, and answered, in its words.
        record, was_read = replace(record, plan=record.plan.bare, searches=()), True
    redacted = replace(
        record,
        conflicts=tuple(each for each in record.conflicts if each.passages.isdisjoint(gone)),
        evidence=record.evidence
        and tuple(_blank(item) if item.passage.id in gone else item for item in record.evidence),
        edits=edits,
        sentences=tuple(filter(stays, record.sentences)),
        written=record.written and tuple(filter(stays, record.written)),
        draft="" if was_read else record.draft,
        prompt=None if was_read or edits != record.edits else record.prompt,
        trace=None if was_read else record.trace,
    )
    return redacted if redacted.sentences == record.sentences else redacted.with_notice(notice)


def _with_plan_as_typed(record: Record, question: str) -> Record:
    plan = Plan.of(question, [question], bool(record.plan and record.plan.summary))
    return replace(
        record,
        plan=record.plan and plan,
        unedited=record.unedited and replace(record.unedited, plan=plan),
        edits=tuple(each for each in record.edits if not each.subquery),
        borrowed=(),
        searches=(),
        prompt=None,
        trace=None,
    )


def _blank(item: Evidence) -> Evidence:
    passage = Passage(item.passage.id, item.passage.document, source="", title="", heading="", text="")
    return replace(item, passage=passage, deleted=True)
