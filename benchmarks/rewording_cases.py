"""A file of templates with rewordings, as `benchmarks/data/README.md` describes it."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

TRAINING = Path(__file__).parent / "data" / "rewordings-train.json"
_DETERMINER = re.compile(r"^(?:(?:a|an|the|my|our|your|this) |这个|我的)")


class Rewording(NamedTuple):
    question: str
    slots: dict[str, str]

    def is_filled_by(self, slots: Mapping[str, str]) -> bool:
        """Each slot has its own words and no others, but for letter case and a determiner at the start."""
        return slots.keys() == self.slots.keys() and all(bare(slots[name]) == bare(self.slots[name]) for name in slots)


class Case(NamedTuple):
    language: str
    pattern: str
    example: Rewording  # the question that it was made from
    rewordings: list[Rewording]
    others: list[str]  # look-alikes that it must not match


def bare(words: str) -> str:
    return _DETERMINER.sub("", words.casefold().strip())


def read_cases(path: Path) -> list[Case]:
    return [
        Case(
            row["language"],
            row["pattern"],
            Rewording(row["example"]["question"], row["example"]["slots"]),
            [Rewording(each["question"], each["slots"]) for each in row["rewordings"]],
            row.get("others", []),
        )
        for row in json.loads(path.read_text(encoding="utf-8"))["templates"]
    ]


def questions_of(folder: Path, split: str) -> list[str]:
    """Of a BEIR data set's split, or all in a `questions.jsonl`."""
    from search.evaluation import beir

    if (casual := folder / "questions.jsonl").exists():
        return [json.loads(line)["question"] for line in casual.read_text(encoding="utf-8").splitlines()]
    return [query.text for query in beir.queries_of(folder, split, None)]
