"""Fit sentence selection, and the models that say whether a question is related, answerable and answered."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from benchmarks.defaults.datasets import DataSet, Example
from benchmarks.defaults.fitting import Choice, fit, outcome
from benchmarks.defaults.ranking import Fitted
from search.core.evidence import Evidence
from search.core.plan import Plan
from search.core.query_terms import QueryTerms
from search.core.question import Depth, Filters, Question
from search.core.record import Record
from search.pipeline.answer import answerability, confidence, excerpts, extractive
from search.pipeline.answer.key_sentences import Scored, score_sentences
from search.pipeline.registry import Methods
from search.pipeline.resources import Resources
from search.text.language import HAN, width

# A retriever and a depth for each kind of `weights.Signals`.
SETTINGS: tuple[tuple[str, Depth], ...] = (("keyword", "fast"), ("hybrid", "fast"), ("hybrid", "auto"))
_VARIED_EVERY, _KEYWORD_EVERY = 3, 4
_BYSTANDERS = 3  # documents
_CASCADE = {
    "reranked": (),
    "dense": ("reranker",),
    "lexical": ("reranker", "similarity", "similarity_before", "borrowed_similarity"),
}


@dataclass(frozen=True)
class Searched:
    example: Example
    resources: Resources
    evidence: list[Evidence]
    depth: Depth

    @property
    def query_terms(self) -> QueryTerms:
        return QueryTerms(self.resources.corpus, self.example.text)

    def sentences(self) -> list[Scored]:
        return score_sentences(self.resources, self.example.text, self.evidence, self.depth, lambda quote: False)


def search(data: DataSet, example: Example, retriever: str, depth: Depth, filters: Filters | None = None) -> Searched:
    resources, plan = data.resources(), Plan.from_texts(example.text, [example.text])
    stage = Methods(retriever=retriever, chain="off").evidence_stage(resources)
    record = stage.find(Question(example.text, depth, filters=filters or Filters()), Record(plan))
    return Searched(example, resources, record.kept, depth)


def fit_key_sentence(data_sets: Sequence[DataSet]) -> Fitted:
    """Each model of the cascade is fitted without the features that come after it."""
    choices = []
    for data in data_sets:
        for example in (example for example in data.standalone if example.sources):
            if (searched := search(data, example, "hybrid", "auto")).evidence:
                scored = searched.sentences()
                right = [example.is_answered_by(one.quote.passage, one.quote.text) for one in scored]
                choices.append(
                    Choice([one.instance.features for one in scored], right, data.weight / len(data.examples))
                )
    names = {name for choice in choices for option in choice.options for name in option}
    return {
        f"key_sentence/{signals}": fit([choice.only(names.difference(later)) for choice in choices], penalty=0.002)
        for signals, later in _CASCADE.items()
    }


def fit_confidence(data_sets: Sequence[DataSet]) -> Fitted:
    outcomes: dict[str, list[Choice]] = defaultdict(list)
    # To quote a relevant document is not yet to answer, so only data sets with known answers serve.
    for data in (data for data in data_sets if any(example.phrases for example in data.examples)):
        for retriever, depth in SETTINGS:
            for model, choice in _answer_outcomes(data, retriever, depth):
                outcomes[model].append(choice)
    return {model: fit(choices, penalty=0.001) for model, choices in sorted(outcomes.items())}


def fit_related(data_sets: Sequence[DataSet]) -> Fitted:
    outcomes: dict[str, list[Choice]] = defaultdict(list)
    for data in (data for data in data_sets if not data.follow_ups or data.casual):
        for retriever, depth in SETTINGS:
            for model, choice in _subject_outcomes(data, retriever, depth):
                outcomes[model].append(choice)
    return {model: fit(choices, penalty=0.001) for model, choices in sorted(outcomes.items())}


def _answer_outcomes(data: DataSet, retriever: str, depth: Depth) -> Iterator[tuple[str, Choice]]:
    asked = [search(data, example, retriever, depth) for example in data.standalone]
    for searched in asked[::_VARIED_EVERY]:
        asked += [search(data, searched.example, retriever, depth, filters) for filters in _variations(data, searched)]
    for searched in (searched for searched in asked if searched.evidence):
        example, scored, weight = searched.example, searched.sentences(), data.weight / len(asked)
        if not scored:
            continue
        listed = any(example.is_answered_by(item.passage, item.passage.text) for item in searched.evidence)
        quoted = any(
            example.is_answered_by(excerpt[0].passage, " ".join(quote.text for quote in excerpt))
            for excerpt in excerpts.choose(scored, extractive.SURE_BUDGET)
        )
        answerable = answerability.answerable(example.text, searched.query_terms, searched.evidence)
        answered = confidence.holds_answer(example.text, searched.query_terms, searched.evidence, scored)
        yield answerable.model, outcome(answerable.features, listed, weight)
        yield answered.model, outcome(answered.features, quoted, weight)


def _variations(data: DataSet, searched: Searched) -> Iterator[Filters]:
    """The question without the documents that answer it, and among only a few, where a near miss stands out too."""
    example, corpus = searched.example, searched.resources.corpus
    if not data.casual:  # which has unanswerable questions of its own
        yield Filters(exclude_sources=tuple(example.sources))
    others = sorted({titled.source for titled in corpus.titled((), Filters())} - example.sources)
    bystanders = random.Random(example.text).sample(others, _BYSTANDERS)
    near_misses = [item.passage.source for item in searched.evidence if item.passage.source not in example.sources]
    if example.sources:
        yield Filters(sources=(*example.sources, *bystanders))
    if near_misses:
        yield Filters(sources=(near_misses[0], *bystanders))


def _subject_outcomes(data: DataSet, retriever: str, depth: Depth) -> Iterator[tuple[str, Choice]]:
    """A data set's answerable questions, against as great a weight of unrelated ones."""
    answerable = [example for example in data.standalone if example.sources][
        : None if data.casual else len(data.unrelated)
    ]
    answerable += [_keyword(example) for example in answerable[::_KEYWORD_EVERY] if data.casual]
    for examples, is_related in ((answerable, True), (data.unrelated, False)):
        for example in examples:
            if (searched := search(data, example, retriever, depth)).evidence:
                related = answerability.related(example.text, searched.query_terms, searched.evidence)
                yield related.model, outcome(related.features, is_related, data.weight / len(examples))


def _keyword(example: Example) -> Example:
    """A word of its answer as a query. People type those too, and the documents have it."""
    words = re.findall(rf"[{HAN}]{{2,4}}|[^\W{HAN}]+", " ".join(example.phrases))
    return replace(example, text=max(words, key=width, default=example.text))
