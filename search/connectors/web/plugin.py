"""The web search plug-in: an evidence stage that asks the web too."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from django.db import connection

from search.connectors.models import WebResult
from search.connectors.web import results, searxng
from search.core.protocols import EvidenceFinder
from search.core.question import Question
from search.core.record import Record
from search.index.corpus import PostgresCorpus
from search.messages import Message, Problem
from search.messages import gettext_noop as _
from search.models import Collection, Index, Run
from search.pipeline.resources import Resources
from search.pipeline.runner import Pipeline
from search.plugins import BuildContext, MemberContext, Plugin
from search.text.terms import terms

MOST_QUERIES = 3
_WITHOUT = Message(_("Results from the web may be missing from this answer."))


class WebSearchPlugin(Plugin):
    def extend_resources(self, run: Run, index: Index, resources: Resources) -> Resources:
        """Hide the results of other searches. Each search has results of its own, so none is cached."""
        if not (results.is_on(run.collection) or results.any_in(run.collection_id)):
            return resources
        return replace(resources, corpus=GrowingCorpus(index, run.hidden | results.hidden_in(run)), cache_key=())

    def member_resources(self, members: Sequence[MemberContext]) -> list[Resources]:
        """Most collections have nothing to do with the web."""
        concerned = results.concerning([each.run.collection_id for each in members])
        return [
            self.extend_resources(each.run, each.index, each.resources)
            if each.run.collection_id in concerned
            else each.resources
            for each in members
        ]

    def extend_pipeline(self, context: BuildContext, pipeline: Pipeline) -> Pipeline:
        run, corpus = context.run, context.resources.corpus
        if context.preview or not (isinstance(corpus, GrowingCorpus) and results.is_on(run.collection)):
            return pipeline
        return replace(pipeline, evidence_stage=WebEvidenceStage(pipeline.evidence_stage, run, context.index, corpus))

    def adds_documents(self, collection: Collection) -> bool:
        return results.is_on(collection)


class GrowingCorpus(PostgresCorpus):
    def hide_only(self, hidden: frozenset[int]) -> None:
        self._index.refresh_from_db(fields=["passage_count", "term_count"])
        self.hidden, self._holding = hidden, {}


@dataclass(frozen=True)
class WebEvidenceStage:
    """Puts the web's results for the plan among the documents, where the collection's own retriever scores both."""

    evidence_stage: EvidenceFinder
    run: Run
    index: Index
    corpus: GrowingCorpus

    def steps(self, question: Question, record: Record, earlier: Record | None = None) -> Iterator[Record]:
        searched = {search.query for search in earlier.searches} if earlier else set()
        if queries := _queries(question, record, searched):
            record = record.with_notice(*self._gather(queries))
        yield from self.evidence_stage.steps(question, record, earlier)

    def _gather(self, queries: list[str]) -> list[Message]:
        if not connection.in_atomic_block:
            connection.close()  # back to the pool while the web answers
        with ThreadPoolExecutor(MOST_QUERIES) as pool:
            replies = [pool.submit(searxng.search, query) for query in queries]
        added: set[int] = set()
        notices = []
        for reply in replies:
            try:
                added |= results.add(self.index, reply.result())
            except Problem as problem:
                notices = [problem.message, _WITHOUT]
        self.corpus.hide_only(self.run.hidden | (results.hidden_in(self.run) - added))
        return notices


def _queries(question: Question, record: Record, searched: set[str]) -> list[str]:
    """Words that a plan may have taken from the collection's own documents are never sent."""
    if not (plan := record.plan) or plan.summary or question.filters.sources:
        return []
    queries = [plan.query(step) for step in plan.subqueries if not (step.kind or plan.needs(step))]
    queries = [query for query in dict.fromkeys(queries) if query not in searched]
    unvouched = plan.edited or any(turn.told for turn in question.history)  # an edited plan may be a remembered one
    if queries and (unvouched or WebResult.objects.filter(pk__in=record.borrowed).count() < len(record.borrowed)):
        written = (getattr(applied.edit, "text", "") for applied in record.edits_of("plan"))
        typed = set(terms(" ".join([question.text, *(turn.question for turn in question.history), *written])))
        queries = [query for query in queries if typed.issuperset(terms(query))] or [question.text]
    return queries[:MOST_QUERIES]
