"""Run one configuration over the queries, and score it. Labels are used only after the pipeline has answered."""

import re
import time
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import cast, get_args

from search.core.question import Depth, Question
from search.core.record import Record
from search.evaluation import measures
from search.evaluation.beir import Query
from search.inference import cache
from search.models import Index
from search.pipeline.registry import Methods
from search.runs.assembly import generator, resources
from search.text.language import width

MEASURES = {
    "nDCG@10": partial(measures.ndcg, depth=10),
    "Recall@5": partial(measures.recall, depth=5),
    "MRR@10": partial(measures.reciprocal_rank, depth=10),
}
_PASSAGES = 50
_OPENING_WIDTH = 500


@dataclass(frozen=True)
class Configuration:
    name: str
    depth: Depth
    methods: Methods

    @classmethod
    def parse(cls, text: str) -> "Configuration":
        """From `stage=method,...,depth=...`. Raises ValueError."""
        pairs = [pair.partition("=") for pair in text.replace(" ", "").split(",")]
        names = {stage: name for stage, _, name in pairs}
        if (depth := names.pop("depth", "auto")) not in get_args(Depth):
            raise ValueError(f"There is no depth “{depth}”. Choose from: {', '.join(get_args(Depth))}.")
        return cls(text.replace(" ", ""), cast(Depth, depth), Methods.named(names))


@dataclass
class Outcome:
    configuration: Configuration
    rankings: dict[str, list[str]] = field(default_factory=dict)  # sources, best first, by query
    scores: dict[str, list[float]] = field(default_factory=dict)  # by measure, in the order of the queries
    milliseconds: list[float] = field(default_factory=list)

    def trec_lines(self) -> Iterator[str]:
        """Scores are by rank, so that a tool that sorts by score keeps the order."""
        for query, sources in self.rankings.items():
            for rank, source in enumerate(sources, 1):
                ids = (re.sub(r"\s", "%20", name) for name in (query, source))
                yield "{} Q0 {} {} {} {}\n".format(*ids, rank, len(sources) + 1 - rank, self.configuration.name)


def evaluate(index: Index, configuration: Configuration, queries: Iterable[Query]) -> Outcome:
    outcome, asked = Outcome(configuration), []
    hits, refusals = [], []
    for query in queries:
        cache.forget()
        started = time.perf_counter()
        pipeline = configuration.methods.pipeline(
            resources(index), generator(index.collection) if index.collection else None
        )
        *_, record = pipeline.run(Question(query.text, configuration.depth, _PASSAGES))
        outcome.milliseconds.append(1000 * (time.perf_counter() - started))
        sources = dict.fromkeys(item.passage.source for item in record.evidence or ())
        # As BEIR does: in some of its data sets the query is also a document, and would find itself.
        outcome.rankings[query.id] = [source for source in sources if source != query.id]
        asked.append(query)
        refusals.append(float(record.abstained))
        hits += [float(holds_answer(record, query.answers))] if query.answers else []
    answers = {"Answer hit": hits, "Refused": refusals}
    return replace(outcome, scores=ranking_scores(asked, outcome.rankings) | {k: v for k, v in answers.items() if v})


def ranking_scores(queries: Sequence[Query], rankings: dict[str, list[str]]) -> dict[str, list[float]]:
    return {
        name: [measure(rankings.get(query.id, []), query.grades) for query in queries]
        for name, measure in MEASURES.items()
    }


def holds_answer(record: Record, answers: Sequence[str]) -> bool:
    """Only an answer's opening counts, since whole passages would always hold the right words."""
    opening = record.answer[:_OPENING_WIDTH]
    while width(opening) > _OPENING_WIDTH:
        opening = opening[:-1]
    return any(letters(answer) and letters(answer) in letters(opening) for answer in answers)


def letters(text: str) -> str:
    return re.sub(r"\W+", "", unicodedata.normalize("NFKC", text).lower())
