"""Documents and questions for a simulation. Each document is given a made-up publisher and date, for tastes."""

import datetime
import hashlib
import json
import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from django.conf import settings

from agents.profile import traits
from agents.simulation.people import DAYS, FIRST_DAY, PUBLISHERS
from search import limits
from search.evaluation import beir
from search.evaluation.beir import Query
from search.ingest import intake
from search.messages import Problem
from search.models import Collection

_MOST_QUESTIONS = 1_000
_POPULAR = 12  # questions that are made up for each document that is asked about
_OWN_WORDS, _STRAY_WORDS = 2, 2
_FEWEST_WORDS = 8


@dataclass(frozen=True)
class Material:
    name: str
    documents: list[dict[str, str]]  # as the API takes them
    train: list[Query]
    test: list[Query]

    @property
    def tag(self) -> str:
        return hashlib.sha256(json.dumps(self.documents).encode()).hexdigest()[:8]


def from_beir(folder: Path, tested: int) -> Material:
    corpus = beir.corpus_of(folder)
    jobs = (job for job in intake.from_lines(corpus.read_bytes(), corpus.name) if job.text)
    train, test = beir.queries_of(folder, "train", _MOST_QUESTIONS), beir.queries_of(folder, "test", tested)
    return _with_synthetic_metadata(
        folder.resolve().name, ((job.source, job.title, job.text) for job in jobs), train, test
    )


def from_collection(collection: Collection, asked: int, tested: int) -> Material:
    return _with_synthetic_queries(
        collection.slug, list(collection.documents.searchable().values_list("source", "title", "text")), asked, tested
    )


def from_manual(asked: int, tested: int) -> Material:
    """Each section of the English pages is a document."""
    sections = [
        (f"{path.stem}-{number}", heading.lstrip("# "), text)
        for path in sorted(settings.WHETSTONE_MANUAL.glob("*.md"))
        if path.stem != "zh"
        for number, section in enumerate(re.split(r"\n(?=## )", path.read_text()))
        for heading, _, text in [section.partition("\n")]
        if text.strip()
    ]
    return _with_synthetic_queries("manual", sections, asked, tested)


def _with_synthetic_queries(name: str, documents: Sequence[tuple[str, str, str]], asked: int, tested: int) -> Material:
    """People come back to the same few things, in words of their own that the document only partly shares."""
    rng = random.Random(0)
    words = {source: list(traits.words(text[:1_000]).values()) for source, _, text in sorted(documents)}
    usable = [source for source in words if len(words[source]) >= _FEWEST_WORDS]
    if len(usable) < 2:
        raise Problem("A simulation needs at least two documents with some text.")
    wanted = rng.sample(usable, min(len(usable), max(2, (asked + tested) // _POPULAR)))
    strays = {source: [rng.choice(words[rng.choice(usable)]) for _ in range(3)] for source in wanted}
    queries = []
    for number in range(asked + tested):
        source = rng.choice(wanted)
        text = " ".join([*rng.sample(words[source], _OWN_WORDS), *rng.sample(strays[source], _STRAY_WORDS)])
        queries.append(Query(str(number), text, {source: 1}, ()))
    return _with_synthetic_metadata(name, documents, queries[:asked], queries[asked:])


def _with_synthetic_metadata(
    name: str, documents: Iterable[tuple[str, str, str]], train: list[Query], test: list[Query]
) -> Material:
    dressed = [
        {"source": synthetic_source(source), "title": title, "text": text, "date": synthetic_date(source).isoformat()}
        for source, title, text in documents
    ]
    train, test = (
        [
            replace(query, grades={synthetic_source(source): grade for source, grade in query.grades.items()})
            for query in some
        ]
        for some in (train, test)
    )
    return Material(name, dressed, train, test)


def synthetic_source(source: str) -> str:
    return f"{random.Random(source).choice(PUBLISHERS)}/{source.replace('/', ':')[-limits.SOURCE_CHARS + 20 :]}"


def synthetic_date(source: str) -> datetime.date:
    return FIRST_DAY + datetime.timedelta(random.Random(f"date {source}").randrange(DAYS))
