"""What the connected language model does with a data set's questions, beside the same search with no model.

python -m benchmarks.language_model FOLDER CONFIGURATION...

A configuration is written as for `whetstone eval`. The counts are of questions, except those of steps and sentences.
"""

import argparse
import os
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median
from typing import Any

import django


def events(record: Any) -> Iterator[str]:
    yield "refused" if record.abstained else "written by the model" if record.model else "quoted"
    for step in record.plan.subqueries:
        if step.kind:
            yield f"steps: {step.kind} {step.found.check if step.found else ''}".strip()
    yield from ("sentences: unsupported" for sentence in record.sentences if sentence.unsupported)
    yield from (f"notice: {text}" for text in {str(notice) for notice in record.notices})
    if record.knowledge:
        yield f"knowledge: {record.knowledge}"


def measure(name: str, text: str, resources: Any, queries: Sequence[Any], generator: Any = None) -> None:
    from search.core.question import Question
    from search.evaluation.experiment import Configuration, holds_answer, ranking_scores

    configuration, rankings, hits, seconds, seen = Configuration.parse(text), {}, [], [], Counter[str]()
    for query in queries:
        started = time.perf_counter()
        pipeline = configuration.methods.pipeline(resources, generator)
        *_, record = pipeline.run(Question(query.text, configuration.depth, 20))
        seconds.append(time.perf_counter() - started)
        rankings[query.id] = list(dict.fromkeys(item.passage.source for item in record.evidence or ()))
        hits.append(holds_answer(record, query.answers))
        seen.update(events(record))
    recall = fmean(ranking_scores(queries, rankings)["Recall@5"])
    print(f"{name}: Recall@5 {recall:.3f}, answer hit {fmean(hits):.2f}, median {median(seconds):.1f} s")
    for event, times in sorted(seen.items()):
        print(f"{times:6} {event}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("configurations", nargs="+")
    parser.add_argument("--sample", type=int, default=20, help="test questions")
    parser.add_argument("--keep", action="store_true", help="keep the collection for the next run")
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "whetstone.settings"
    django.setup()
    from search.evaluation import beir
    from search.management import scratch
    from search.runs.assembly import generator, resources
    from whetstone.runtime.preparation import backing_services

    with backing_services(migrate=True), scratch.collection_of(beir.corpus_of(options.folder), options.keep) as made:
        index = made.live_index()
        assert index
        stock, queries = resources(index), beir.queries_of(options.folder, "test", options.sample)
        if not stock.server:
            parser.error("Connect a language model first: set WHETSTONE_LLM_MODEL and OPENAI_BASE_URL.")
        measure("no model", "depth=auto", replace(stock, server=None), queries)
        for text in options.configurations:
            measure(text, text, stock, queries, generator(made))


if __name__ == "__main__":
    main()
