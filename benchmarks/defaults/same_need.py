"""Fit the models of whether a question has the need that a fix was made for, on the needs in `benchmarks/data`."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from benchmarks.defaults.carry import ranking_of
from benchmarks.defaults.datasets import DataSet, Example
from benchmarks.defaults.fitting import fit, outcome
from benchmarks.defaults.ranking import Fitted
from feedback.fixes.need import POSSIBLE_NEED, SAME_NEED, Need, combined_chance
from search.core.passage import Passage
from search.ingest import intake
from search.management import scratch
from search.pipeline.resources import Resources
from search.pipeline.weights import WEIGHTS, Instance
from search.runs import assembly
from search.text.language import is_chinese

WORDINGS = Path(__file__).parents[1] / "data" / "wordings.jsonl"
NEIGHBOURS = WORDINGS.with_name("neighbours.jsonl")
_OTHER_NEEDS = 4  # wordings, for each need
_ASKED = 100  # of each data set


class Pair(NamedTuple):
    split: str
    language: str
    kind: str  # "same", or how it differs
    vetoed: bool
    readings: Sequence[Instance]  # one for each model, and the fullest last


def fit_same_need(data_sets: Sequence[DataSet]) -> Fitted:
    """It also prints how often a fix would be served in the test split.

    The file's other needs are all look-alikes, so the data sets add neighbours as people really type them.
    """
    rows = [json.loads(line) for line in WORDINGS.read_text(encoding="utf-8").splitlines()]
    pairs = [
        pair
        for language in ("English", "Chinese")
        for pair in _pairs([row for row in rows if is_chinese(row["question"]) == (language == "Chinese")], language)
    ]
    pairs += (pair for data in data_sets for pair in (*_neighbours(data), *_over_documentation(data)))
    training = [pair for pair in pairs if pair.split == "train" and not pair.vetoed]
    outcomes = defaultdict(list)
    for pair in training:
        for reading in pair.readings:
            outcomes[reading.model].append(outcome(reading.features, pair.kind == "same", 1))
    fitted = {model: fit(own, 0.001) for model, own in outcomes.items()}
    WEIGHTS.update(fitted)
    chances = defaultdict(list)
    for pair in pairs:
        if pair.split == "test" or pair.kind == "neighbour":
            chances[pair.language, pair.kind].append(
                0 if pair.vetoed else combined_chance(pair.readings[0], pair.readings[-1])
            )
    for (language, kind), own in sorted(chances.items()):
        holds, possible = (fmean(chance >= least for chance in own) for least in (SAME_NEED, POSSIBLE_NEED))
        print(f"{language}, {kind} ({len(own)}): holds for {holds:.2f}, and is at least possible for {possible:.2f}")
    return fitted


def _pairs(rows: Sequence[dict[str, Any]], language: str) -> Iterator[Pair]:
    """The answers are the collection's documents."""
    lines = "\n".join(json.dumps({"source": str(at), "text": row["answer"]}) for at, row in enumerate(rows))
    documents = intake.from_lines(lines.encode(), WORDINGS.name)
    with scratch.filled(f"eval-wordings-{language.lower()}", documents, WORDINGS.name, keep=False) as collection:
        index = collection.live_index()
        assert index
        resources = replace(assembly.resources(index), reranker=partial(assembly.cached_reranker, index.reranker))
        by_source = {one.source: one for one in resources.corpus.passages(resources.corpus.sample(2 * len(rows)))}
        for at, row in enumerate(rows):
            wording, answer = row["question"], by_source[str(at)]
            others = [("same", text) for text in row["same"]] + [(one["kind"], one["text"]) for one in row["different"]]
            others += (("unrelated", text) for text in _nearest_of_other_needs(resources, row, rows))
            for kind, text in others:
                yield _pair(row["split"], language, kind, Need(resources, text), wording, answer)


def _nearest_of_other_needs(resources: Resources, row: dict[str, Any], rows: Sequence[dict[str, Any]]) -> list[str]:
    """From look-alikes alone, a model would learn that a question is likelier the same the less it resembles."""
    texts = [text for other in rows if other is not row and other["split"] == row["split"] for text in other["same"]]
    vector = resources.vector(row["question"])
    return sorted(texts, key=lambda text: -float(vector @ resources.vector(text)))[: _OTHER_NEEDS * 3 : 3]


def _neighbours(data: DataSet) -> Iterator[Pair]:
    """Each question, for the nearest that another passage answers."""
    resources, answers = data.resources(), {}
    for example in data.standalone[:_ASKED]:
        ranked = (item.passage for item in ranking_of(resources, example))
        if right := next((passage for passage in ranked if example.is_answered_by(passage, passage.text)), None):
            answers[example] = right
    for example in answers:
        vector = resources.vector(example.text)
        others = [other for other, passage in answers.items() if not example.is_answered_by(passage, passage.text)]
        nearest = max(others, key=lambda other: float(vector @ resources.vector(other.text)))
        yield _pair(
            "train", "Training sets", "neighbour", Need(resources, example.text), nearest.text, answers[nearest]
        )


def _over_documentation(data: DataSet) -> Iterator[Pair]:
    """There an answer is a whole passage, and other passages answer some of its neighbours."""
    resources, rows = data.resources(), map(json.loads, NEIGHBOURS.read_text(encoding="utf-8").splitlines())
    for row in (row for row in rows if row["corpus"] == data.name):
        example = Example(row["question"], frozenset([row["source"]]), (row["phrase"],))
        of_source = data.index.passages.filter(document__source=row["source"]).values_list("pk", flat=True)
        passages = resources.corpus.passages(list(of_source))
        if right := next((passage for passage in passages if example.is_answered_by(passage, passage.text)), None):
            language = f"{'Chinese' if data.is_chinese else 'English'} documentation"
            for kind in ("same", "different"):
                for text in row[kind]:
                    yield _pair(row["split"], language, kind, Need(resources, text), example.text, right)


def _pair(split: str, language: str, kind: str, need: Need, wording: str, passage: Passage) -> Pair:
    answer = passage.indexed
    readings = need.resemblance(wording), need.close_reading(wording), need.close_reading(wording, answer, [passage])
    assert all(readings), "the entailment model could not be fetched"
    return Pair(split, language, kind, need.rules_out(wording, answer, [passage]), list(filter(None, readings)))
