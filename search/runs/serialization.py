"""A run as the JSON that the API and `whetstone ask --json` give."""

from dataclasses import asdict
from typing import Any

from search.core.evidence import Citation, Conflict, Evidence
from search.core.passage import Passage
from search.core.plan import Plan, Subquery
from search.core.record import AppliedEdit
from search.models import Run
from search.pipeline.answer import answerability
from search.pipeline.answer.conflicts import choosing
from search.pipeline.experimental.local_answerer import Trace, read_trace
from search.runs import staleness


def as_json(run: Run) -> dict[str, Any]:
    record = run.record
    evidence = record.evidence or ()
    passages = {item.passage.id: item.passage for item in evidence}
    sentences = [
        {
            "id": sentence.id,
            "text": sentence.text,
            "origin": sentence.origin,
            "citations": [_citation(citation, passages[citation.passage]) for citation in sentence.citations],
        }
        | ({"unsupported": True} if sentence.unsupported else {})
        for sentence in record.sentences
    ]
    return {
        "id": str(run.pk),
        "parent": str(run.parent_id) if run.parent_id else None,
        "collection": run.collection.slug,
        "session": run.session,
        "question": run.question,
        "status": run.status,
        "created": run.created.isoformat(),
        "depth": run.depth,
        "limit": run.limit,
        "learn": run.learn,
        "filters": run.filter_data,
        "style": run.style_data,
        "edits": [edit_as_json(applied) for applied in record.edits],
        "reused": list(record.reused),
        "release": run.release,
        "timings_ms": record.timings_ms,
        "notices": [notice.translated() for notice in staleness.notices(run)],
        "plan": [_subquery(step, record.plan) for step in record.plan.subqueries] if record.plan else [],
        "evidence": [_evidence(item) for item in evidence],
        "strength": record.strength,
        "conflicts": [_conflict(each, passages) for each in record.conflicts],
        "answer": {
            "text": record.answer,
            "abstained": record.abstained,
            "sentences": sentences,
            "missing": answerability.lacking(record),
            "knowledge": record.knowledge,
            "from_memory": record.from_memory,
            "trace": (trace := read_trace(record)) and _trace(trace),
        },
    }


def edit_as_json(applied: AppliedEdit) -> dict[str, Any]:
    about = {"id": applied.id, "run": applied.run, "stage": applied.edit.stage, "actor": applied.actor}
    return about | applied.edit.model_dump(mode="json")


def _subquery(step: Subquery, plan: Plan) -> dict[str, Any]:
    found = step.found and {
        "text": step.found.text,
        "check": step.found.check,
        "guess": step.found.guess,
        "passage": step.found.passage or None,
        "quote": step.found.quote,
    }
    more = {"answer": step.answer, "kind": step.kind, "query": plan.needs(step) and plan.filled(step), "found": found}
    return {"id": step.id, "text": step.text} | {name: value for name, value in more.items() if value}


def _trace(trace: Trace) -> dict[str, Any]:
    weights = [{"passage": passage, "weight": weight} for passage, weight in trace.weights.items()]
    return asdict(trace) | {"weights": weights, "tokens": [*map(asdict, trace.tokens)]}


def _conflict(conflict: Conflict, passages: dict[int, Passage]) -> dict[str, Any]:
    sides = [
        {
            "value": side.value,
            "citations": [_citation(each, passages[each.passage]) for each in side.citations],
            "edits": [edit.model_dump() for edit in choosing(conflict, side)],
        }
        for side in conflict.sides
    ]
    return {"kind": conflict.kind, "sides": sides}


def _evidence(item: Evidence) -> dict[str, Any]:
    marks = {name: getattr(item, name) for name in ("score", "kept", "grade", "pinned", "deleted")}
    return passage_as_json(item.passage) | marks | {"shares": item.contributions, "subqueries": list(item.subqueries)}


def passage_as_json(passage: Passage) -> dict[str, Any]:
    return {
        "passage": passage.id,
        "document": passage.document,
        "source": passage.source,
        "title": passage.title,
        "heading": passage.heading,
        "page": passage.page,
        "date": passage.date.isoformat() if passage.date else None,
        "url": passage.url,
        "text": passage.text,
    }


def _citation(citation: Citation, passage: Passage) -> dict[str, Any]:
    page = passage.page_at(passage.text.find(citation.quote))
    return {"passage": citation.passage, "quote": citation.quote, "page": page}
