"""Compare encoders on labelled questions: alone, in hybrid search, and after reranking or with ColBERT.

python -m benchmarks.encoders FOLDER... [--encoders NAME...] [--colbert]

A folder is as for `benchmarks.defaults`, and the figures are over the answerable questions of all of them. The default
encoder comes first, and a gain is over its hybrid search. ColBERT is left out where it cannot read the questions.
"""

import argparse
import os
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

import django

SEARCHES = {"alone": "retriever=dense,depth=fast", "hybrid": "depth=fast", "reranked": "depth=auto"}
COLBERT = "retriever=colbert,depth=fast"
_PASSAGES = 40


def reciprocal_ranks(data: Any, configuration: str) -> Iterator[float]:
    """Of each question's first right passage."""
    from search.core.question import Question
    from search.core.record import Record
    from search.evaluation.experiment import Configuration

    chosen = Configuration.parse(f"{configuration},chain=off")
    for example in (example for example in data.standalone if example.sources):
        pipeline, question = chosen.methods.pipeline(data.resources()), Question(example.text, chosen.depth, _PASSAGES)
        *_, record = pipeline.evidence(question, Record(plan=pipeline.plain_planner.plan(question)), None)
        right = [example.is_answered_by(item.passage, item.passage.text) for item in record.evidence or ()]
        yield 1 / (right.index(True) + 1) if any(right) else 0


def indexed_anew(data: Any, **fields: Any) -> Any:
    """The data set with its new index, or None."""
    from search.collections import actions
    from search.management.terminal import finish

    collection, started = data.index.collection, time.perf_counter()
    actions.update(collection, collection.owner, **fields)
    finish(collection, "Indexing")
    index = collection.live_index()
    if index == data.index:
        print(f"{data.name}, {fields}: left out, since no new index was built", flush=True)
        return None
    print(f"{data.name}, {fields}: {index.passage_count} passages in {time.perf_counter() - started:.0f} s", flush=True)
    return replace(data, index=index)


def searches(data: Any, encoders: Sequence[str], colbert: bool) -> Iterator[tuple[str, Any, str]]:
    """Each row's name, the data set as it is then indexed, and its configuration."""
    for name, configuration in SEARCHES.items():
        yield f"Default, {name}", data, configuration
    if colbert and (indexed := indexed_anew(data, methods={"retriever": "colbert"})):
        data = indexed
        if all(data.resources().colbert().reads(example.text) for example in data.standalone):
            yield "Default, with ColBERT", data, COLBERT
    for encoder in encoders:
        if indexed := indexed_anew(data, encoder=encoder, methods={}):
            data = indexed
            for name, configuration in SEARCHES.items():
                yield f"{encoder}, {name}", data, configuration


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--encoders", nargs="+", default=[], metavar="NAME")
    parser.add_argument("--colbert", action="store_true")
    parser.add_argument("--sample", type=int, default=150, help="questions of each folder, at most")
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "whetstone.settings"
    django.setup()
    from benchmarks.defaults import datasets
    from benchmarks.study import gain
    from whetstone.runtime.preparation import backing_services

    rows: dict[str, list[float]] = defaultdict(list)
    baselines: dict[str, list[float]] = defaultdict(list)
    with backing_services(migrate=True):
        for folder in options.folders:
            with datasets.load(folder, options.sample, keep=False, reuse=False) as loaded:
                compared = searches(loaded, options.encoders, options.colbert)
                ranks = {name: list(reciprocal_ranks(data, configuration)) for name, data, configuration in compared}
            for name, scores in ranks.items():
                rows[name] += scores
                baselines[name] += ranks["Default, hybrid"]
    print("| Search | Questions | First | In the best five | MRR | Gain (95%) |\n" + "|---" * 6 + "|")
    for name, scores in rows.items():
        first, in_five = (fmean(score >= 1 / rank for score in scores) for rank in (1, 5))
        figures = f"{first:.2f} | {in_five:.2f} | {fmean(scores):.3f} | {gain(scores, baselines[name])}"
        print(f"| {name} | {len(scores)} | {figures} |")


if __name__ == "__main__":
    main()
