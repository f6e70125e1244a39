"""Blank a deleted document's text in the runs that quote it."""

from collections.abc import Set
from dataclasses import replace

from search.messages import Message
from search.messages import gettext_noop as _
from search.models import Run
from search.pipeline.types import Evidence, Passage, Plan, Record

_NOTICE = Message(_("A document that this answer drew on has been deleted, and its words with it."))


def forget(documents: Set[int]) -> None:
    quoting = Run.objects.filter(documents__overlap=list(documents)).order_by("pk")
    for run in quoting.select_for_update().iterator(200):
        run.record = without(run.record, documents, run.question)
        run.save(update_fields=["record_data", "documents", "updated"])


def without(record: Record, documents: Set[int], question: str) -> Record:
    if record.plan and not documents.isdisjoint(record.borrowed):
        record = replace(record, plan=Plan.of(question, [question], record.plan.summary))
    gone = [item for item in record.evidence or () if item.passage.document in documents]
    if not gone:
        return record
    evidence = tuple(_blank(item) if item in gone else item for item in record.evidence or ())
    if not any(item.kept for item in gone):
        return replace(record, evidence=evidence)
    # A model's sentence that cites nothing may have come from any passage that the model was given.
    passages = {item.passage.id for item in gone}
    sentences = tuple(
        sentence
        for sentence in record.sentences
        if sentence.citations and not any(citation.passage in passages for citation in sentence.citations)
    )
    redacted = replace(record, evidence=evidence, sentences=sentences, draft="")
    return redacted if sentences == record.sentences else redacted.with_notice(_NOTICE)


def _blank(item: Evidence) -> Evidence:
    passage = Passage(item.passage.id, item.passage.document, source="", title="", heading="", text="")
    return replace(item, passage=passage, deleted=True)
