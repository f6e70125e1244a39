"""Exact match, F1 and time of each way to read evidence, beside no evidence and the extractive answer.

python -m benchmarks.readers FOLDER... FOLDER/en_fact.json

Each row reads the same passages. Clean evidence is the search among a question's relevant documents, and noisy evidence
is the best four passages of the whole collection. For an RGB file it is two true passages and two falsified ones.
"""

import argparse
import json
import os
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median
from typing import Any

import django

from benchmarks import rgb

Case = tuple[str, Any, str, Sequence[str], tuple[str, ...]]  # a column, an index, a question, its answers, a filter


def cases(path: Path, split: str, most: int, keep: bool, stack: ExitStack) -> Iterator[Case]:
    from search.evaluation import beir
    from search.ingest import intake
    from search.management import scratch

    if path.is_dir():
        index = stack.enter_context(scratch.collection_of(beir.corpus_of(path), keep)).live_index()
        for query in beir.queries_of(path, split, most):
            yield f"{path.name}, clean", index, query.text, query.answers, tuple(query.grades)
            yield f"{path.name}, noisy", index, query.text, query.answers, ()
        return
    rows = [json.loads(line) for line in path.read_bytes().splitlines()][:most]
    texts = [(row, [*row["positive"][:2], *row["positive_wrong"][-2:]]) for row in rows]
    documents = [{"source": f"{row['id']}-{at}", "text": text} for row, own in texts for at, text in enumerate(own)]
    jobs = (intake.from_record(document, path.name) for document in documents)
    index = stack.enter_context(scratch.filled("eval-readers-falsified", jobs, str(path), keep)).live_index()
    for row, own in texts:
        sources = tuple(f"{row['id']}-{at}" for at in range(len(own)))
        yield f"{path.stem}, falsified", index, row["query"], rgb.answers(row), sources


def answered(index: Any, text: str, sources: tuple[str, ...], model: str) -> Iterator[tuple[str, str, float]]:
    """Each row's answer, with its seconds."""
    from search.core.answer import Sentence
    from search.core.plan import Plan
    from search.core.question import Filters, Question, Style
    from search.core.record import Record
    from search.inference.generation import READERS
    from search.messages import Problem
    from search.pipeline.experimental.local_answerer import MOST_READ
    from search.pipeline.registry import Methods
    from search.runs.assembly import generator as generator_for
    from search.runs.assembly import resources

    stock = replace(resources(index), server=None)
    question, pipeline = Question(text, filters=Filters(sources), style=Style("short")), Methods().pipeline(stock)
    *_, record = pipeline.evidence(question, Record(Plan.from_texts(text, [text])), None)
    assert record.plan and record.evidence
    read, generator = record.evidence[:MOST_READ], generator_for(index.collection)
    generator = replace(generator, model=model or generator.model)
    started = time.perf_counter()
    quoted = [part.text for part in pipeline.answerer.answer(question, record.plan, read) if isinstance(part, Sentence)]
    yield "extractive", " ".join(quoted), time.perf_counter() - started
    briefs = {"closed-book": generator.request(text, (), "concatenation")}
    for name, brief in (briefs | {reader: generator.request(text, read, reader) for reader in READERS}).items():
        started = time.perf_counter()
        try:
            yield name, generator.write(brief).text, time.perf_counter() - started
        except Problem:
            if name != "fid":  # which a causal model cannot do
                raise


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--sample", type=int, default=100, help="questions of each")
    parser.add_argument("--split", default="test")
    parser.add_argument("--model", default="", help="default: WHETSTONE_GENERATOR")
    parser.add_argument("--keep", action="store_true", help="keep the collections for the next run")
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "whetstone.settings"
    django.setup()
    from search.evaluation.overlap import exact_match, f1
    from whetstone.runtime.preparation import backing_services

    table: dict[str, dict[str, list[tuple[float, ...]]]] = defaultdict(lambda: defaultdict(list))
    with backing_services(migrate=True), ExitStack() as stack:
        for path in options.paths:
            for column, index, text, answers, sources in cases(
                path, options.split, options.sample, options.keep, stack
            ):
                for row, said, seconds in answered(index, text, sources, options.model):
                    scores = (max(measure(said, answer) for answer in answers) for measure in (exact_match, f1))
                    table[row][column].append((*scores, seconds))
    columns = list(table["extractive"])
    print("| EM / F1 / ms |", " | ".join(columns), "|\n|" + "---|" * (len(columns) + 1))
    for row, cells in table.items():
        figures = (zip(*cells[column], strict=True) for column in columns)
        print(f"| {row} |", *(f"{fmean(a):.2f} / {fmean(b):.2f} / {1000 * median(c):.0f} |" for a, b, c in figures))


if __name__ == "__main__":
    main()
