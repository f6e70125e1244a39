"""Labelled questions and their collection, from either kind of folder."""

import json
import secrets
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from django.core.files.base import ContentFile

from benchmarks.defaults import unrelated
from search.core.passage import Passage
from search.core.question import Turn
from search.evaluation import beir
from search.evaluation.experiment import letters
from search.ingest import intake
from search.management import scratch
from search.models import Collection, Index
from search.pipeline.resources import Resources
from search.runs import assembly
from search.text.language import is_chinese


@dataclass(frozen=True)
class Example:
    text: str
    sources: frozenset[str]  # that answer it. There are none if the collection does not
    phrases: tuple[str, ...] = ()  # of which a right answer holds one, if they are known
    history: tuple[Turn, ...] = ()

    def is_answered_by(self, passage: Passage, text: str) -> bool:
        """By that text of the passage."""
        if passage.source not in self.sources:
            return False
        return not self.phrases or any(letters(phrase) in letters(text) for phrase in self.phrases)


@dataclass(frozen=True)
class DataSet:
    name: str
    index: Index
    examples: list[Example]
    casual: bool  # real documentation, and questions as people type them

    @property
    def weight(self) -> float:
        """Of all its questions together. Casual ones are what a team asks, so they count double."""
        return 2 if self.casual else 1

    @property
    def is_chinese(self) -> bool:
        return 2 * sum(is_chinese(example.text) for example in self.examples) > len(self.examples)

    @property
    def standalone(self) -> list[Example]:
        return [example for example in self.examples if not example.history]

    @property
    def follow_ups(self) -> list[Example]:
        return [example for example in self.examples if example.history]

    @property
    def unrelated(self) -> list[Example]:
        return [Example(text, frozenset()) for text in (unrelated.CHINESE if self.is_chinese else unrelated.ENGLISH)]

    def resources(self) -> Resources:
        reranker = partial(assembly.cached_reranker, self.index.reranker)
        return replace(assembly.resources(self.index), reranker=reranker, server=None)


@contextmanager
def load(folder: Path, most: int, keep: bool, reuse: bool = True) -> Iterator[DataSet]:
    filling: AbstractContextManager[Collection]
    if casual := (folder / "questions.jsonl").exists():
        corpus = folder / "corpus"
        paths = sorted(path for path in corpus.rglob("*") if path.is_file())
        jobs = (
            intake.from_file(ContentFile(path.read_bytes(), path.name), path.relative_to(corpus).as_posix())
            for path in paths
        )
        slug = f"eval-{folder.name}" if reuse else f"eval-{secrets.token_hex(4)}"
        filling, examples = scratch.filled(slug, jobs, str(corpus), keep), _casual_examples(folder)[:most]
    else:
        filling, examples = scratch.collection_of(beir.corpus_of(folder), keep, reuse), _beir_examples(folder, most)
    with filling as collection:
        index = collection.live_index()
        assert index
        yield DataSet(folder.name, index, examples, casual)


def _casual_examples(folder: Path) -> list[Example]:
    examples = []
    for row in map(json.loads, (folder / "questions.jsonl").read_text(encoding="utf-8").splitlines()):
        history = (Turn(row["after"], row["after"], ""),) if row.get("after") else ()
        examples.append(Example(row["question"], frozenset(row["sources"]), tuple(row["phrases"]), history))
    return examples


def _beir_examples(folder: Path, most: int) -> list[Example]:
    """A query's `metadata.history` is a list of speakers and their words, with the user first."""
    rows = map(json.loads, (folder / "queries.jsonl").read_text(encoding="utf-8").splitlines())
    histories = {row["_id"]: [words for _, words in row.get("metadata", {}).get("history", ())] for row in rows}
    examples = []
    for query in beir.queries_of(folder, "train", most):
        said = histories[query.id]
        history = tuple(Turn(asked, asked, answer) for asked, answer in zip(said[::2], said[1::2], strict=False))
        sources = frozenset(source for source, grade in query.grades.items() if grade > 0)
        examples.append(Example(query.text, sources, tuple(filter(letters, query.answers)), history))
    return examples
