"""GenRT's list model against fixed cut-offs, in truncated DCG over passages.

python -m benchmarks.lists FOLDER

A simulated user labels the training questions, as in the flywheel benchmark, and the test questions are scored.
"""

import argparse
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import django
import numpy as np


def lists_of(index: Any, queries: Sequence[Any], judge: Callable[[bool], bool]) -> Any:
    from feedback.training.trainers.genrt import Lists
    from search.core.question import Question
    from search.pipeline.experimental import genrt
    from search.pipeline.rank.linear import LinearRanker
    from search.pipeline.registry import Methods
    from search.runs.assembly import resources

    rows, values = [], np.zeros((len(queries), genrt.LISTED))
    for query, own in zip(queries, values, strict=True):
        candidates = Methods().evidence_stage(resources(index)).candidates(query.text, Question(query.text))
        found = LinearRanker().rank(candidates)[: genrt.LISTED]
        liked = {item.passage.source: judge(query.grades.get(item.passage.source, 0) > 0) for item in found}
        own[: len(found)] = [liked[item.passage.source] for item in found]
        rows.append(
            genrt.features(*zip(*((each.score, each.features, each.passage.document) for each in found), strict=True))
        )
    return Lists(np.array(rows), values, np.ones(len(rows)))


def measure(index: Any, train: Sequence[Any], test: Sequence[Any]) -> None:
    from benchmarks.study import fallible
    from feedback.training.trainers.genrt import COSTS, train_weights
    from search.evaluation.stats import paired_interval
    from search.pipeline.experimental import genrt

    taught, tested = lists_of(index, train, fallible()), lists_of(index, test, bool)
    each, as_found = np.arange(len(test)), np.tile(np.arange(genrt.LISTED), (len(test), 1))
    print(
        "| Cost | Best fixed k | Its TDCG | Learned | Gain (95%) | Passages kept | A relevant one kept |\n"
        + "|---" * 7
        + "|"
    )
    for cost in (1, *COSTS):
        fixed = tested.tdcg(as_found, cost)
        best = int(fixed.mean(0).argmax())  # on the test questions, which flatters it
        order, count = genrt.read(train_weights(taught, cost), tested.rows)
        learned, holds = (tested.tdcg(order, price)[each, count - 1] for price in (cost, 0))
        low, high = paired_interval(learned.tolist(), fixed[:, best].tolist())
        gain = f"{learned.mean() - fixed[:, best].mean():+.3f} ({low:+.3f} to {high:+.3f})"
        print(f"| {cost} | {best + 1} | {fixed[:, best].mean():.3f} | {learned.mean():.3f} | {gain} |", end="")
        print(f" {count.mean():.1f} | {(holds > 0).mean():.0%} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    os.environ["DJANGO_SETTINGS_MODULE"] = "whetstone.settings"
    django.setup()
    from search.evaluation import beir
    from search.management import scratch
    from whetstone.runtime.preparation import backing_services

    with backing_services(migrate=True), scratch.collection_of(beir.corpus_of(folder), False) as collection:
        measure(collection.live_index(), beir.queries_of(folder, "train", 1000), beir.queries_of(folder, "test", 300))


if __name__ == "__main__":
    main()
