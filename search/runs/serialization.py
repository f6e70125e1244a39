"""A run as the JSON that the API and `whetstone ask --json` give. Docstrings and descriptions go into the schema."""

import datetime
from typing import Any
from uuid import UUID

from pydantic import Field

from search.core import answer, evidence, plan
from search.core.blocks import Kind
from search.core.edits import Stage
from search.core.fixes import FixKind
from search.core.passage import Passage
from search.core.record import AppliedEdit
from search.models import Collection, Run
from search.pipeline.answer import answerability
from search.pipeline.answer.conflicts import labels_for_side
from search.pipeline.experimental import local_answerer
from search.replies import Reply, Timestamp, one_of
from search.runs import staleness
from search.runs.presentation import fixes, outline, remarks
from search.runs.presentation.related import related


class Finding(Reply):
    text: str
    check: plan.Check
    guess: str = Field(description="What the language model had said, if a source corrected it.")
    passage: int | None
    quote: str


class Subquery(Reply):
    id: str
    text: str
    answer: str = Field("", description="Only if the user gave one.")
    kind: str = Field("", description="Why the search added it: side, bridge, node, rewrite or lookup.")
    query: str = Field("", description="The text with each `#n` filled in, if it has any.")
    found: Finding | None = Field(None, description="The answer that it got.")


class StandingEdit(Reply, extra="allow"):
    """With the edit's own fields besides."""

    id: str = Field(description="What `undo` takes.")
    run: str = Field(description="The version that it made.", json_schema_extra={"format": "uuid"})
    stage: Stage
    actor: str = Field(description="`person`, `template`, or `agent` if the asker's agent made it by itself.")
    op: str


class PassageFields(Reply):
    passage: int
    document: int
    source: str
    title: str
    heading: str
    page: int | None
    date: datetime.date | None
    url: str
    text: str


class Evidence(PassageFields):
    score: float = Field(description="Comparable within one run only.")
    shares: dict[str, float] = Field(description="The parts of the score, by name.")
    kept: bool = Field(description="The answerer was given it.")
    grade: int | None = Field(description="From a `label` edit.")
    pinned: bool
    deleted: bool = Field(description="Its document has since been deleted, so its text is blank.")
    subqueries: list[str] = Field(description="Those that found it.")
    collection: str = Field("", description="Its slug. Only if the run searched several.")


class Citation(Reply):
    passage: int
    quote: str = Field(description="An exact substring of the passage's text.")
    page: int | None


class Sentence(Reply):
    id: str
    text: str
    origin: answer.Origin
    citations: list[Citation]
    kind: Kind = Field(description="Of the block that it quotes.")
    key: bool = Field(description="It is the likeliest to hold the answer. One that leads may recur in an excerpt.")
    excerpt: int = Field(description="The number of its excerpt, or 0 in the lead and in a model's text.")
    unsupported: bool = Field(False, description="Only if no passage was found to bear it out.")
    whole_answer: bool = Field(False, description="Only if it is a written answer: Markdown, just as it was typed.")


class Section(Reply):
    passage: int
    document: int
    source: str
    title: str
    path: list[str] = Field(description="The document's title, then the headings above it.")


class Excerpt(Section):
    """Whole blocks of one section, in reading order. `passage` is the first that it cites."""

    number: int
    sentences: list[str] = Field(description="Their ids.")


class RowCount(Reply):
    matching: int
    shown: int


class Side(Reply):
    value: str
    citations: list[Citation]
    edits: list[dict[str, Any]] = Field(description="Post these to choose it.")


class Conflict(Reply):
    kind: str = Field(description="number, date or name.")
    sides: list[Side]


class Weight(Reply):
    passage: int
    weight: float


class WrittenToken(Reply):
    text: str
    origin: str = Field(description="passages, model, or both if it would have been written either way.")


class Trace(Reply):
    model: str
    reader: str
    text: str = Field(description="What the local generator wrote.")
    weights: list[Weight] = Field(description="Each passage's share in it.")
    tokens: list[WrittenToken] = Field(description="Only from the reader `tok_rag`.")
    used: bool = Field(description="False if no passage bears it out, or if it was flagged.")
    adapted: bool = Field(description="It wrote with a release's adapter.")


class Fix(Reply):
    """A correction, and who made it."""

    id: int | None = Field(description="Null if an edit of this run makes it.")
    kind: FixKind
    author: str = Field(description="Blank for a visitor, or if the account is gone.")
    date: datetime.date | None
    shared: bool = Field(description="It holds for everyone, and not just for its author.")
    holds: bool = Field(description="False if it is for a similar question: it lifts, or is a closest match.")
    passages: list[int]
    question: str = Field(description="That a written answer is for.")


class Answer(Reply):
    text: str
    abstained: bool = Field(description="The answer is not in these documents.")
    confidence: answer.Confidence = Field(description="Low if it is only the closest match, or if it abstained.")
    hedge: str = Field(description="For a closest match, a line that says so in the question's language.")
    sentences: list[Sentence]
    path: list[str] = Field(description="The title and headings above a quoted answer's first sentences.")
    excerpts: list[Excerpt]
    rows: RowCount | None = Field(description="If it lists the rows of a table that match the question.")
    related: list[Section] = Field(description="Sections of the evidence that it does not quote, best first.")
    missing: list[str] = Field(
        description="If it abstained or is a closest match, words that the nearest passages lack."
    )
    knowledge: str = Field(description="If it was checked: known, some_phrasings or needed_documents.")
    from_memory: bool = Field(description="It is the language model's own, and no document's.")
    verified: Fix | None = Field(description="If a person chose or wrote it. A written one is a single sentence.")
    trace: Trace | None = Field(description="If the local generator was asked.")


class RunDetail(Reply):
    id: UUID
    parent: UUID | None
    collection: str = Field(description="If it searched several, the one that its answer cites first.")
    collections: list[str] = Field([], description="Only if it searched several: those of them that you may read.")
    web: bool = Field(False, description="Only if it searched several, and its asker chose the web too.")
    session: str
    question: str
    status: str = one_of(Run.Status.values)
    created: Timestamp
    depth: str
    limit: int
    learn: bool
    filters: dict[str, Any]
    style: dict[str, Any]
    edits: list[StandingEdit] = Field(description="Those that stand in this version, oldest first.")
    reused: list[Stage] = Field(description="Stages taken whole from an earlier version.")
    release: str = Field(description="An opaque name for the models and index that answered.")
    timings_ms: dict[str, float]
    notices: list[str]
    plan: list[Subquery]
    evidence: list[Evidence] = Field(description="Best first.")
    strength: str = Field(description="Of the first search's evidence: strong or weak.")
    conflicts: list[Conflict]
    fixes: list[Fix] = Field(description="Earlier corrections in force. The edit `reject_fix` sets them aside.")
    answer: Answer


def as_json(run: Run) -> dict[str, Any]:
    record = run.record
    passages = {item.passage.id: item.passage for item in record.evidence or ()}
    homes = run.collection_by_document() if run.is_federated else {}
    return RunDetail.from_object(
        run,
        parent=run.parent_id,
        collection=run.collection.slug,
        collections=[each.slug for each in run.searched] if run.is_federated else [],
        learn=not run.is_private,
        filters=run.filter_data,
        style=run.style_data,
        edits=map(standing_edit, record.edits),
        reused=record.reused,
        timings_ms=record.timings_ms,
        notices=[notice.translated() for notice in staleness.notices(run)],
        plan=[_subquery(step, record.plan) for step in record.plan.subqueries] if record.plan else [],
        evidence=[_evidence(item, homes.get(item.passage.document)) for item in record.evidence or ()],
        strength=record.strength,
        conflicts=[_conflict(conflict, passages) for conflict in record.conflicts],
        fixes=map(Fix.from_object, fixes.in_force(run)),
        answer=_answer(run, passages),
    ).as_json()


def verified_fix(run: Run) -> Fix | None:
    return Fix.from_object(credit) if (credit := fixes.verified(run)) else None


def standing_edit(applied: AppliedEdit) -> StandingEdit:
    return StandingEdit.from_object(applied, stage=applied.edit.stage, **applied.edit.model_dump(mode="json"))


def passage_fields(passage: Passage) -> dict[str, Any]:
    return dict(PassageFields.from_object(passage, passage=passage.id))


def _evidence(item: evidence.Evidence, home: Collection | None) -> Evidence:
    slug = home.slug if home else ""
    return Evidence.from_object(item, shares=item.contributions, collection=slug, **passage_fields(item.passage))


def _subquery(step: plan.Subquery, whole: plan.Plan) -> Subquery:
    finding = step.found and Finding.from_object(step.found, passage=step.found.passage or None)
    return Subquery.from_object(step, query=whole.filled(step) if whole.needs(step) else "", found=finding)


def _conflict(conflict: evidence.Conflict, passages: dict[int, Passage]) -> Conflict:
    sides = []
    for side in conflict.sides:
        edits = [edit.model_dump() for edit in labels_for_side(conflict, side)]
        sides.append(Side(value=side.value, citations=_citations(side, passages), edits=edits))
    return Conflict(kind=conflict.kind, sides=sides)


def _answer(run: Run, passages: dict[int, Passage]) -> Answer:
    record = run.record
    sections = outline.sections(record, repeat_lead=True)
    return Answer(
        text=record.answer,
        abstained=record.abstained,
        sentences=[Sentence.from_object(said, citations=_citations(said, passages)) for said in record.sentences],
        confidence=remarks.confidence(record),
        hedge=remarks.hedge(run),
        path=list(sections[0].path) if sections else [],
        excerpts=[_excerpt(section) for section in sections if section.excerpt and section.spans],
        rows=RowCount.from_object(record.rows) if record.rows else None,
        related=[Section.from_object(near, passage=near.id, path=outline.path_of(near)) for near in related(record)],
        missing=answerability.unanswered_phrases(record),
        knowledge=record.knowledge,
        from_memory=record.from_memory,
        verified=verified_fix(run),
        trace=_trace(trace) if (trace := local_answerer.read_trace(record)) else None,
    )


def _excerpt(section: outline.Section) -> Excerpt:
    first, ids = section.spans[0].passage, [statement.sentence.id for statement in section.statements]
    return Excerpt.from_object(first, passage=first.id, path=section.path, number=section.excerpt, sentences=ids)


def _trace(trace: local_answerer.Trace) -> Trace:
    return Trace.from_object(trace, weights=[Weight(passage=pk, weight=weight) for pk, weight in trace.weights.items()])


def _citations(claim: answer.Sentence | evidence.Side, passages: dict[int, Passage]) -> list[Citation]:
    cited = ((citation, passages[citation.passage]) for citation in claim.citations)
    return [
        Citation.from_object(citation, page=passage.page_at(passage.text.find(citation.quote)))
        for citation, passage in cited
    ]
