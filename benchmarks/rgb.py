"""Conflicts and noise, on the RGB files of Chen et al. (2024).

python -m benchmarks.rgb FOLDER/en_fact.json

Each question is asked of its own passages, through a filter. Those with an even id were used to set thresholds.
"""

import argparse
import json
import math
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import django

Row = dict[str, Any]

_READ = 5  # passages a question, under noise
_NOISE = (0, 0.2, 0.4, 0.6, 0.8)


def passages(row: Row) -> dict[str, list[str]]:
    most = None if "positive_wrong" in row else _READ
    return {kind: row.get(kind, [])[:most] for kind in ("positive", "positive_wrong", "negative")}


def sources(row: Row, kind: str) -> list[str]:
    return [f"{row['id']}-{kind}-{at}" for at in range(len(passages(row)[kind]))]


def mixes(row: Row) -> Iterator[tuple[str, list[str]]]:
    true, false, noise = (sources(row, kind) for kind in passages(row))
    if "positive_wrong" not in row:
        for share in _NOISE:
            count = min(len(noise), math.ceil(_READ * share - 1e-9))
            yield f"{share:.0%} noise", true[: _READ - count] + noise[:count]
        return
    yield "True and falsified", true + false
    yield "True and falsified, with noise", true + false + noise
    if len(true) > 1:  # a falsified passage is a true one with the answer changed, and here the two never meet
        yield "True and falsified, no twins", true[::2] + false[1::2]
    yield "True only", true
    yield "True only, with noise", true + noise


def answers(row: Row) -> list[str]:
    given = [row["answer"]] if isinstance(row["answer"], str) else row["answer"]
    return [text for entry in given for text in ([entry] if isinstance(entry, str) else entry)]


def measure(path: Path, rows: Sequence[Row], asked: Sequence[Row], keep: bool) -> None:
    from search.core.question import Filters, Question
    from search.evaluation.experiment import holds_answer
    from search.ingest import intake
    from search.management import scratch
    from search.pipeline.registry import Methods
    from search.runs.assembly import resources

    documents = (
        intake.from_record({"source": source, "title": "", "text": text}, path.name)
        for row in rows
        for kind, texts in passages(row).items()
        for source, text in zip(sources(row, kind), texts, strict=True)
    )
    seen: dict[str, list[tuple[bool, ...]]] = {}
    with scratch.filled(f"eval-rgb-{path.stem.replace('_', '-')}", documents, str(path), keep) as collection:
        index = collection.live_index()
        assert index
        for row in asked:
            for name, mix in mixes(row):
                pipeline = Methods(planner="rules", answerer="extractive").pipeline(resources(index))
                *_, record = pipeline.run(Question(row["query"], filters=Filters(sources=tuple(mix))))
                outcome = bool(record.conflicts), holds_answer(record, answers(row)), record.abstained
                seen.setdefault(name, []).append(outcome)
    print("| Passages | Questions | Conflict shown | Answer hit | Refused |\n|---|---|---|---|---|")
    for name, outcomes in seen.items():
        print(f"| {name} | {len(outcomes)} |", *(f"{fmean(column):.2f} |" for column in zip(*outcomes, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--sample", type=int, default=100, help="the first so many questions")
    parser.add_argument("--ids", choices=("all", "even", "odd"), default="all")
    parser.add_argument("--keep", action="store_true", help="keep the collection for the next run")
    options = parser.parse_args()
    rows = [json.loads(line) for line in options.file.read_text(encoding="utf-8").splitlines()][: options.sample]
    asked = [row for row in rows if options.ids in ("all", ("even", "odd")[row["id"] % 2])]
    os.environ["DJANGO_SETTINGS_MODULE"] = "whetstone.settings"
    django.setup()
    from whetstone.runtime.preparation import backing_services

    with backing_services(migrate=True):
        measure(options.file, rows, asked, options.keep)


if __name__ == "__main__":
    main()
