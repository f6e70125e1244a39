"""A data set in the BEIR layout: corpus.jsonl, queries.jsonl and qrels/SPLIT.tsv."""

import json
import random
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from search.messages import Problem
from search.text.strings import decode


@dataclass(frozen=True)
class Query:
    id: str
    text: str
    grades: dict[str, int]  # by source
    answers: tuple[str, ...]


def corpus_of(folder: Path) -> Path:
    return _existing(folder / "corpus.jsonl")


def queries_of(folder: Path, split: str, most: int | None) -> list[Query]:
    """Those with a relevant document. If there are too many, always the same random sample."""
    grades = _grades(_existing(folder / "qrels" / f"{split}.tsv"))
    path, queries = _existing(folder / "queries.jsonl"), {}
    for number, line in _lines(path):
        try:
            row = json.loads(line)
            key, answers = str(row["_id"]), (row.get("metadata") or {}).get("answers") or ()
            if any(grade > 0 for grade in grades.get(key, {}).values()):
                queries[key] = Query(key, row["text"].strip(), grades[key], tuple(map(str, answers)))
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise _bad_line(path, number, 'a JSON object with "_id" and "text"') from None
    if not queries:
        raise Problem(
            "No query in %(path)s has a relevant document in the %(split)s split.", path=str(path), split=split
        )
    return [queries[key] for key in random.Random(0).sample(sorted(queries), min(most or len(queries), len(queries)))]


def _grades(path: Path) -> dict[str, dict[str, int]]:
    grades: dict[str, dict[str, int]] = defaultdict(dict)
    for position, (number, line) in enumerate(_lines(path)):
        try:
            query, source, grade = (cell.strip() for cell in line.strip().split("\t"))
            if position or grade.lstrip("-")[:1].isdigit():  # the header is optional
                grades[query][source] = int(grade)
        except ValueError:
            raise _bad_line(path, number, "a query id, a document id and a whole number, with tabs between") from None
    return grades


def _lines(path: Path) -> list[tuple[int, str]]:
    return [(number, line) for number, line in enumerate(decode(path.read_bytes()).split("\n"), 1) if line.strip()]


def _existing(path: Path) -> Path:
    if not path.is_file():
        raise Problem("%(path)s is missing. A BEIR folder has corpus.jsonl, queries.jsonl and qrels/.", path=str(path))
    return path


def _bad_line(path: Path, number: int, wanted: str) -> Problem:
    return Problem("Line %(number)s of %(path)s should be %(wanted)s.", number=number, path=str(path), wanted=wanted)
