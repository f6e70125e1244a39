"""Time both pipelines in one process, query by query in turn, so that they meet the same machine."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median
from typing import Any

import numpy as np

from benchmarks.stock import Stock
from search.core.evidence import Candidate, Evidence
from search.core.plan import Plan
from search.core.question import Filters, Question
from search.core.record import Record
from search.core.vectors import Floats
from search.evaluation import beir
from search.evaluation.experiment import ranking_scores
from search.evaluation.stats import paired_interval
from search.index import choice
from search.index.corpus import PostgresCorpus
from search.inference import store
from search.management import scratch
from search.models import Index
from search.pipeline.rank.rerank import rerank
from search.pipeline.registry import Methods
from search.pipeline.retrieve.retrievers import HybridRetriever
from search.runs import assembly

CANDIDATES = 20


class Clock(defaultdict[str, list[float]]):
    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self[name].append(time.perf_counter() - started)


class Fp32Corpus(PostgresCorpus):
    """The same index with the stock pipeline's vectors, to show what serving in int8 costs in quality."""

    def __init__(self, index: Index, ids: Sequence[int], matrix: Floats) -> None:
        super().__init__(index)
        self._ids, self._matrix = ids, matrix
        self._rows = dict(zip(ids, matrix, strict=True))

    def nearest(self, vector: Floats, filters: Filters, count: int) -> dict[int, float]:
        return self.similarities(vector, [self._ids[at] for at in np.argsort(-self._matrix @ vector)[:count]])

    def similarities(self, vector: Floats, passages: Sequence[int]) -> dict[int, float]:
        return {pk: float(self._rows[pk] @ vector) for pk in passages}

    def vectors(self, passages: Sequence[int]) -> dict[int, Floats]:
        return {pk: self._rows[pk] for pk in passages}


class Fp32Models:
    def __init__(self, stock: Stock, multilingual: bool) -> None:
        self._stock, self.multilingual = stock, multilingual
        self.name = "stock fp32"  # which keeps its vectors apart in the cache
        self._logits: dict[tuple[str, str], float] = {}

    def reads(self, text: str) -> bool:
        return True

    def queries(self, texts: list[str]) -> Floats:
        return np.asarray(self._stock.encoder.encode(texts, normalize_embeddings=True))

    def scores(self, question: str, texts: Sequence[str]) -> Floats:
        """No pair is scored twice, which only shortens the untimed part of the benchmark."""
        if new := [text for text in texts if (question, text) not in self._logits]:
            self._logits |= zip([(question, text) for text in new], self._stock.scores(question, new), strict=True)
        return np.array([self._logits[question, text] for text in texts])


def compare(folder: Path, split: str, count: int) -> str:
    queries, clock = beir.queries_of(folder, split, count), Clock(list)
    for load, name in zip((store.encoder, store.reranker), choice.configured(), strict=True):
        load(name)
    started = time.perf_counter()
    with scratch.collection_of(beir.corpus_of(folder), keep=False, reuse=False) as collection:
        clock["ingest"].append(time.perf_counter() - started)
        index = collection.live_index()
        assert index
        ours, stock = assembly.resources(index), Stock(choice.pair_of(index))
        passages = ours.corpus.passages(list(index.passages.order_by("pk").values_list("pk", flat=True)))
        with clock.timing("stock ingest"):
            matrix = stock.ingest([passage.indexed for passage in passages])
        models: Any = Fp32Models(stock, ours.encoder().multilingual)
        fp32 = replace(ours, corpus=Fp32Corpus(index, [each.id for each in passages], matrix), encoder=lambda: models)

        rankings: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for query in queries:
            text, ours = query.text, assembly.resources(index)
            with clock.timing("search"):
                candidates = HybridRetriever(ours).retrieve(text, Filters(), CANDIDATES)
                reranked = rerank(ours.reranker(), text, candidates)
                found: dict[str, Sequence[Candidate | Evidence]] = {"search": reranked}
            with clock.timing("auto"):
                ours = assembly.resources(index)
                question, planned = Question(text, limit=CANDIDATES), Record(Plan.from_texts(text, [text]))
                found["auto"] = list(Methods(chain="off").evidence_stage(ours).find(question, planned).evidence or ())
            with clock.timing("stock search"):
                stock.candidates(text, CANDIDATES)  # timed, but ours are reranked, so that both score the same pairs
                logits = models.scores(text, [item.passage.indexed for item in candidates])
            found["stock alone"] = [candidates[at] for at in np.argsort(-logits)]
            found["alone"] = sorted(reranked, key=lambda item: -item.raw["reranker"])
            time.sleep(0.2)  # torch's threads spin for a while after their work
            found["stock search"] = rerank(models, text, HybridRetriever(fp32).retrieve(text, Filters(), CANDIDATES))
            time.sleep(0.2)
            for name, evidence in found.items():
                rankings[name][query.id] = _sources(evidence)
    quality = {name: ranking_scores(queries, ranked)["nDCG@10"] for name, ranked in rankings.items()}
    return f"{folder.resolve().name}: {len(passages)} passages, {len(queries)} queries\n\n{_table(clock, quality)}"


def _sources(evidence: Sequence[Candidate | Evidence]) -> list[str]:
    return list(dict.fromkeys(item.passage.source for item in evidence))


def _table(clock: Clock, quality: dict[str, list[float]]) -> str:
    def timed(label: str, ours: str, theirs: str) -> str:
        own, other = median(clock[ours]), median(clock[theirs])
        return f"| {label} | {other:.3g} s | {own:.3g} s | {other / own:.1f}× |"

    def scored(label: str, ours: str, theirs: str) -> str:
        low, high = paired_interval(quality[ours], quality[theirs])
        return f"| {label} | {fmean(quality[theirs]):.3f} | {fmean(quality[ours]):.3f} | {low:+.3f} to {high:+.3f} |"

    return "\n".join(
        [
            "| Time | Stock | Whetstone | Faster by |\n|---|---|---|---|",
            timed("Ingestion", "ingest", "stock ingest"),
            timed(f"Search, the same {CANDIDATES} candidates reranked", "search", "stock search"),
            timed("Search at depth `auto`, which reranks fewer", "auto", "stock search"),
            "\n| nDCG@10 | Stock fp32 models | As served | Difference (95%) |\n|---|---|---|---|",
            scored(f"Whetstone's ranking, {CANDIDATES} reranked", "search", "stock search"),
            scored("The same, against depth `auto`", "auto", "stock search"),
            scored("The cross-encoder alone on the same candidates", "alone", "stock alone"),
        ]
    )
