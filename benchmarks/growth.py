"""The studies of `benchmarks.scale`. Each compares two collections, and asks them in turn."""

import datetime
import json
import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple
from unittest import mock

import numpy as np
import psutil
from django.contrib.auth.models import User
from django.core.cache import caches

from benchmarks import bulk, synthetic
from benchmarks.installation import Checks
from benchmarks.synthetic import Material
from search.core.query_terms import QueryTerms
from search.core.question import Depth, Filters
from search.index import dense, ivf, keyword, tables
from search.index.corpus import PostgresCorpus
from search.inference import cache
from search.models import Index
from search.runs import actions, execution

_FILTERS = {
    "no filter": Filters(),
    **{
        f"a filter of {share / 10:g}%": Filters(before=bulk.FIRST_DAY + datetime.timedelta(share - 1))
        for share in (200, 50, 10, 1)  # a day has a thousandth of the documents
    },
    "a filter by topic": Filters(after=bulk.TOPIC_DAY),
}
_BM25 = """
SELECT passage FROM (
    SELECT passage, round(sum(weight * frequency / (frequency + %(flat)s + %(slope)s * length))::numeric, 6) AS score
    FROM unnest(%(terms)s::text[], %(weights)s::float8[]) AS wanted (term, weight) JOIN {postings} USING (term)
    GROUP BY passage
) AS scored ORDER BY score DESC FETCH FIRST 10 ROWS WITH TIES
"""


class _Exact(NamedTuple):
    """A brute-force search in NumPy."""

    passages: np.ndarray
    dates: np.ndarray
    cosines: np.ndarray  # a row for each question

    @classmethod
    def of(cls, index: Index, questions: Material) -> "_Exact":
        dates = dict(index.passages.exclude(document__date=None).order_by("pk").values_list("pk", "document__date"))
        passages = np.array([*dates, *index.passages.filter(document__date=None).values_list("pk", flat=True)])
        parts = np.array_split(passages, len(passages) // 10_000 + 1)
        cosines = np.hstack([questions.vectors @ _vectors(index, part.tolist()).T for part in parts])
        return cls(passages, np.array([dates.get(pk) for pk in passages.tolist()], "datetime64[D]"), cosines)

    def passing(self, filters: Filters) -> np.ndarray:
        passing = np.ones(len(self.passages), bool)
        if filters.after:
            passing &= self.dates >= np.datetime64(filters.after)
        if filters.before:
            passing &= self.dates <= np.datetime64(filters.before)
        return passing

    def recall(self, found: Sequence[Mapping[int, float]], filters: Filters, depth: int) -> float:
        """A passage that ties with a wanted one counts, to within the half precision of a query."""
        passing, shares = self.passing(filters), []
        passages, depth = self.passages[passing], min(depth, int(passing.sum()))
        for scores, cosines in zip(found, (row[passing] for row in self.cosines), strict=True):
            wanted = passages[cosines >= np.partition(cosines, -depth)[-depth] - 1e-4] if depth else passages
            best = sorted(scores, key=lambda pk: -scores[pk])[:depth]
            shares.append(len({*best} & {*wanted.tolist()}) / depth if depth else 1)
        return fmean(shares)


def milliseconds(indexes: Sequence[Index], user: User, questions: Sequence[str], depth: Depth) -> list[float]:
    """The median for each index, with no question or inference cached. Postings and passages stay, as when serving."""
    taken: dict[Index, list[float]] = {index: [] for index in indexes}
    for at, question in enumerate(questions):
        for index in indexes[:: 1 if at % 2 else -1]:
            assert index.collection
            cache.forget()
            caches["queries"].clear()
            started = time.perf_counter()
            run = actions.ask(actions.Asker(user), index.collection, question, depth=depth, learn=False)
            execution.execute(run)
            taken[index].append(1000 * (time.perf_counter() - started))
            assert run.status == run.Status.DONE and run.record.evidence
    return [median(times) for times in taken.values()]


def slowing(checks: Checks, claim: str, times: Sequence[float], most: float) -> None:
    before, after = times
    checks.that(claim, after < most * before, f"{before:.0f} ms, then {after:.0f} ms ({after / before:.2f} times)")


def recall(checks: Checks, index: Index, questions: Material) -> None:
    """Dense recall under each filter, and the median time of the dense and the keyword search."""
    exact, corpus = _Exact.of(index, questions), PostgresCorpus(index)
    weights = [QueryTerms(corpus, text).weights for text in questions.texts]
    for name, filters in _FILTERS.items():
        found, dense_time = _timed(partial(corpus.nearest, vector, filters, 100) for vector in questions.vectors)
        _, keyword_time = _timed(partial(corpus.keyword, own, filters, 100) for own in weights)
        at_10, at_100 = (exact.recall(found, filters, depth) for depth in (10, 100))
        claim = f"dense recall@10 with {name}, among {exact.passing(filters).sum():,} of {index.passage_count:,}"
        detail = f"{at_10:.3f} (@100 {at_100:.3f}), in {dense_time:.1f} ms; BM25 takes {keyword_time:.1f} ms"
        checks.that(claim, at_10 >= 0.95, detail)


def keyword_recall(index: Index, questions: Sequence[str]) -> None:
    """Against BM25 over all postings."""
    corpus, shares = PostgresCorpus(index), []
    damping = {"flat": keyword.K1 * (1 - keyword.B), "slope": keyword.K1 * keyword.B * corpus.size / index.term_count}
    for weights in (QueryTerms(corpus, text).weights for text in questions):
        if exact := tables.execute(index, _BM25, damping | {"terms": [*weights], "weights": [*weights.values()]}):
            found = corpus.keyword(weights, Filters(), 10)
            shares.append(sum(pk in found for (pk,) in exact) / min(10, len(exact)))
    print(f"     keyword recall@10 among {index.passage_count:,}: {fmean(shares or [1]):.3f}")


def geometry(name: str, index: Index, questions: Material) -> None:
    """How its vectors lie, and how hard they are to search. So small an index is made to read as little as a large."""
    vectors = Material.of([index]).vectors
    probes = vectors[:: len(vectors) // 500 + 1]
    for kind, cosines in (
        ("passages", synthetic.nearest(probes, vectors, 101)[1][:, 1:]),
        ("questions", synthetic.nearest(questions.vectors, vectors, 100)[1]),
    ):
        means = ", ".join(f"{mean:.2f}" for mean in cosines.mean(axis=0)[[0, 9, -1]])
        dimension = synthetic.intrinsic_dimension(cosines)
        print(f"     {name}, around {kind}: intrinsic dimension {dimension:.0f}; 1st, 10th and 100th cosine {means}")
    exact, recalls = _Exact.of(index, questions), []
    for scanned, fewest in ((ivf.SCANNED, ivf.FEWEST_SCANNED), (math.isqrt(index.passage_count) // 20, 0)):
        with mock.patch.multiple(ivf, SCANNED=scanned, FEWEST_SCANNED=fewest):
            found = [dense.search(index, vector, Filters(), 100) for vector in questions.vectors]
        recalls.append(exact.recall(found, Filters(), 10))
    print("     {}, recall@10: {:.3f}, and {:.3f} when a twentieth of the codes is read".format(name, *recalls))


def ingestion_megabytes(index: Index, texts: Sequence[str]) -> float:
    """The peak memory of the `ingest` command, which does a worker's part too."""
    assert index.collection
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder, "corpus.jsonl")
        rows = ({"_id": f"new-{at}", "text": f"{text} ({time.time()})"} for at, text in enumerate(texts))
        corpus.write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
        command = [sys.executable, "-m", "whetstone", "ingest", str(corpus), "--collection", index.collection.slug]
        # Sampled, since the kernel's own figure for a child starts at its parent's size.
        child, peak = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL), 0
        while child.poll() is None:
            time.sleep(0.05)
            peak = max(peak, child.memory_info().rss)
    assert child.returncode == 0
    return peak / 2**20


def _timed(searches: Iterable[Callable[[], dict[int, float]]]) -> tuple[list[dict[int, float]], float]:
    """Their results, and the median in milliseconds."""
    found, taken = [], []
    for search in searches:
        started = time.perf_counter()
        found.append(search())
        taken.append(1000 * (time.perf_counter() - started))
    return found, median(taken)


def _vectors(index: Index, passages: list[int]) -> np.ndarray:
    by_passage = dense.vectors(index, passages)
    return np.stack([by_passage[pk] for pk in passages])
