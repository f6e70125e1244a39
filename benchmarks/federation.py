"""Compare a data set that is split over several collections with the undivided one, through the API.

python -m benchmarks.federation FOLDER [--parts N] [--sample N] [--depth DEPTH...]

The folder is in the BEIR layout. Parts drawn at random have like term statistics, and parts by topic do not.
"""

import argparse
import json
import os
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, median

import django
import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.cluster.vq import kmeans2
from scipy.sparse.linalg import svds

from benchmarks.installation import Api, Checks, installation
from search import limits
from search.evaluation import beir
from search.evaluation.stats import paired_interval

Document = dict[str, str]

TOLERANCE = 0.02
_PASSAGES = 50
_LATENT_DIMENSIONS = 50


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--parts", type=int, default=5, help="collections to split it over")
    parser.add_argument("--sample", type=int, help="test queries, at most")
    parser.add_argument("--depth", nargs="+", choices=["fast", "auto", "deep"], default=["auto"])
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "whetstone.settings"
    django.setup()

    documents, queries = _documents(options.folder), beir.queries_of(options.folder, "test", options.sample)
    splits = {
        "undivided": [0] * len(documents),
        "random": at_random(documents, options.parts),
        "topic": by_topic(documents, options.parts),
    }
    checks = Checks()
    with installation(WHETSTONE_RATE_LIMIT="100000") as site:
        url = site.up()
        users = {name: site.api(name, url) for name in splits}
        for name, parts in splits.items():
            _fill(users[name], name, documents, parts)
            print(f"{name}: {sorted(Counter(parts).values())} documents", flush=True)
        for depth in options.depth:
            whole, milliseconds = _measure(users["undivided"], "undivided-0", queries, depth)
            print(f"{depth}, undivided: nDCG@10 {fmean(whole):.3f} on {len(whole)} queries, {milliseconds:.0f} ms")
            for name in ("random", "topic"):
                scores, milliseconds = _measure(users[name], "@all", queries, depth)
                gain, (low, high) = fmean(scores) - fmean(whole), paired_interval(scores, whole)
                figures = f"{fmean(scores):.3f}, {gain:+.3f} ({low:+.3f} to {high:+.3f}), {milliseconds:.0f} ms"
                checks.that(f"{depth}, {name}: within {TOLERANCE}", abs(gain) <= TOLERANCE, figures)
    checks.exit()


def at_random(documents: Sequence[Document], parts: int) -> list[int]:
    return [int(place) % parts for place in np.random.default_rng(0).permutation(len(documents))]


def by_topic(documents: Sequence[Document], parts: int) -> list[int]:
    """k-means on the latent semantic analysis of their TF-IDF vectors."""
    columns: dict[str, int] = {}
    cells = [
        (row, columns.setdefault(word, len(columns)), count)
        for row, document in enumerate(documents)
        for word, count in Counter(f"{document['title']} {document['text']}".lower().split()).items()
    ]
    rows, words, counts = np.array(cells).T
    idf = np.log(len(documents) / np.bincount(words))
    weights = sparse.csr_array(((1 + np.log(counts)) * idf[words], (rows, words)))
    rng = np.random.default_rng(0)
    left, singular, _ = svds(weights, min(_LATENT_DIMENSIONS, min(weights.shape) - 1), rng=rng)
    _, labels = kmeans2(_unit_rows(left * singular), parts, iter=50, minit="++", rng=rng)
    return [int(label) for label in labels]


def _unit_rows(matrix: NDArray[np.float64]) -> NDArray[np.float64]:
    return matrix / np.linalg.norm(matrix, axis=1, keepdims=True).clip(1e-12)


def _documents(folder: Path) -> list[Document]:
    rows = map(json.loads, filter(None, beir.corpus_of(folder).read_text(encoding="utf-8").split("\n")))
    return [
        {"source": str(row["_id"]), "title": row.get("title", ""), "text": row["text"]}
        for row in rows
        if row["text"].strip()
    ]


def _fill(api: Api, name: str, documents: Sequence[Document], parts: Sequence[int]) -> None:
    for part in sorted(set(parts)):
        slug, own = f"{name}-{part}", [each for each, at in zip(documents, parts, strict=True) if at == part]
        api.post("collections/", {"slug": slug})
        for start in range(0, len(own), limits.DOCUMENTS_PER_REQUEST):
            api.post(f"collections/{slug}/documents/", own[start : start + limits.DOCUMENTS_PER_REQUEST])
        api.settle(slug, 3600)


def _measure(api: Api, collection: str, queries: Sequence[beir.Query], depth: str) -> tuple[list[float], float]:
    """Each query's nDCG@10, and the median milliseconds."""
    from search.evaluation.experiment import ranking_scores

    rankings, seconds = {}, []
    for query in queries:
        started = time.perf_counter()
        run = api.ask(collection, query.text, depth=depth, limit=_PASSAGES, learn=False)
        seconds.append(time.perf_counter() - started)
        rankings[query.id] = list(dict.fromkeys(item["source"] for item in run["evidence"]))
    return ranking_scores(queries, rankings)["nDCG@10"], 1000 * median(seconds)


if __name__ == "__main__":
    main()
