"""Training through the local generator, before and after, with the gate's verdict.

python -m benchmarks.coupling FOLDER METHOD...

A simulated owner rewrites the answer to each training question, and labels no passage. Each method then has the time of
one job, and its candidate is scored on the test questions whether or not it passed. `shuffled` is a control: ATLAS,
with each answer given to another question.
"""

import argparse
import os
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

import django

TEACHERS, TUNINGS = ("atlas", "replug_lsr", "shuffled"), ("sft", "dpo", "retrobust", "info_rag", "joint")


def correct(collection: Any, queries: Sequence[Any]) -> None:
    from agents.simulation.actions import SimulatedClient
    from search.core.edits import RewriteSentence
    from search.runs import actions, execution

    hands = SimulatedClient(collection.owner, collection, learn=True)
    for query in queries:
        execution.execute(run := actions.ask(actions.Asker(hands.user), collection, query.text, depth="fast"))
        if run.record.sentences and run.record.sentences[0].text != query.answers[0]:
            hands.edit(run, RewriteSentence(sentence=run.record.sentences[0].id, text=query.answers[0]))


def recalls(school: Any, queries: Sequence[Any]) -> list[float]:
    """Of the dense retriever alone."""
    from search.core.question import Filters
    from search.evaluation.experiment import ranking_scores
    from search.pipeline.retrieve.retrievers import DenseRetriever

    retrieved = {query.id: DenseRetriever(school.resources).retrieve(query.text, Filters(), 30) for query in queries}
    sources = {key: list(dict.fromkeys(item.passage.source for item in items)) for key, items in retrieved.items()}
    return ranking_scores(queries, sources)["Recall@5"]


def overlaps(school: Any, queries: Sequence[Any]) -> list[float]:
    from search.evaluation.overlap import f1

    briefs = (school.generator.request(query.text, school.read(query.text), school.methods.reader) for query in queries)
    said = (school.generator.write(brief).text for brief in briefs)
    return [max(f1(text, answer) for answer in query.answers) for text, query in zip(said, queries, strict=True)]


def measure(
    collection: Any, methods: Sequence[str], test: Sequence[Any], minutes: float, written: int
) -> Iterator[str]:
    from benchmarks.study import gain
    from feedback.schemas.release_config import Options, ReleaseConfig
    from feedback.training.budget import Clock
    from feedback.training.generator.trainer import GENERATOR, TAUGHT_ENCODER, GeneratorTraining
    from feedback.training.offline_eval import Evaluator
    from feedback.training.selection import load_context
    from search.inference import store
    from search.pipeline.registry import Methods

    index, before, scored = collection.live_index(), {}, {}
    bench = Evaluator(index, Clock(10**6), lambda *_: None)
    context = load_context(bench, ReleaseConfig(), index.encoder, 2**62, Options())
    yield "| Method | Measure | Before | After | Gain (95%) | The gate |\n" + "|---" * 6 + "|"
    for method in methods:
        part = TAUGHT_ENCODER if method in TEACHERS else GENERATOR
        collection.methods = {"teacher" if part is TAUGHT_ENCODER else "tuning": method.replace("shuffled", "atlas")}
        index.collection, bench.methods = collection, Methods.named(collection.methods)
        course = GeneratorTraining(context, context.live)
        if method == "shuffled":
            others = random.Random(0).sample(course.answers, len(course.answers))
            course.answers = [
                replace(answer, good=other.good) for answer, other in zip(course.answers, others, strict=True)
            ]
        result = course.train(part, 60 * minutes)
        measures = [("Dense Recall@5", recalls, test)] * bool(course.tried.query_encoder)
        measures += [("F1", overlaps, test[:written])] * bool(course.tried.adapter)
        for name, score, queries in measures:
            if name not in before:
                before[name] = score(course.datasets(ReleaseConfig()), queries)
            after = score(course.datasets(course.tried), queries)
            scored[method, name] = after
            figures = f"{fmean(before[name]):.3f} | {fmean(after):.3f} | {gain(after, before[name])}"
            yield f"| {method} | {name} | {figures} | {result.status} {result.held_back} |"
        yield f"<!-- {len(course.answers)} answers, {result.gain} {result.problem or ''} -->"
        for name in course.tried.models:
            store.discard(name)
    control = scored.pop(("shuffled", "Dense Recall@5"), None)
    for method, name in scored:
        if control and name != "F1":
            yield f"{method} over the control: {gain(scored[method, name], control)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("methods", nargs="+", choices=(*TEACHERS, *TUNINGS))
    parser.add_argument("--minutes", type=float, default=10, help="for each method, with its exam")
    parser.add_argument("--written", type=int, default=100, help="test questions to write answers for")
    parser.add_argument("--keep", action="store_true", help="keep the collection and its corrections for the next run")
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "whetstone.settings"
    django.setup()
    from feedback.models import Correction
    from search.evaluation import beir
    from search.management import scratch
    from whetstone.runtime.preparation import backing_services

    with backing_services(migrate=True), scratch.collection_of(beir.corpus_of(options.folder), options.keep) as made:
        if not Correction.objects.filter(collection=made).exists():
            correct(made, beir.queries_of(options.folder, "train", 1_000))
        test = beir.queries_of(options.folder, "test", 1_000)
        for line in measure(made, options.methods, test, options.minutes, options.written):
            print(line, flush=True)


if __name__ == "__main__":
    main()
