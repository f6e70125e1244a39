"""Time the pipelines in one process, query by query in turn, so that they meet the same machine."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean, median
from typing import Any

import numpy as np
import psutil
from django.conf import settings
from django.db import connection

from benchmarks.peer import Peer
from benchmarks.stock import Stock
from search.core.evidence import Candidate
from search.core.passage import Passage
from search.core.plan import Plan
from search.core.question import Depth, Filters, Question
from search.core.record import Record
from search.core.vectors import Floats
from search.evaluation import beir
from search.evaluation.experiment import ranking_scores
from search.evaluation.stats import paired_interval
from search.index import choice
from search.index.corpus import PostgresCorpus
from search.inference import cache, store
from search.management import scratch
from search.models import Index
from search.pipeline.candidates import RERANKED
from search.pipeline.rank.rerank import rerank
from search.pipeline.registry import Methods
from search.pipeline.retrieve.retrievers import HybridRetriever
from search.runs import assembly

Search = Callable[[str], Sequence[Passage]]

CANDIDATES = 20
_SAME_DEPTH, _STOCK = f"Whetstone, {CANDIDATES} reranked", f"Stock, {CANDIDATES} reranked"
_SPIN_SECONDS = 0.2  # for which torch's threads spin after their work


@dataclass
class Clock:
    """Seconds by name. Processor time is this process's, and that of its session of the embedded database."""

    wall: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    processor: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))

    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        with connection.cursor() as cursor:
            (pid,) = cursor.execute("SELECT pg_backend_pid()").fetchone()
        sessions = [] if settings.WHETSTONE_DATABASE_URL else [psutil.Process(pid)]

        def busy() -> float:
            return time.process_time() + sum(sum(session.cpu_times()[:2]) for session in sessions)

        used, started = busy(), time.perf_counter()
        yield
        self.wall[name].append(time.perf_counter() - started)
        self.processor[name].append(busy() - used)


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


def compare(folder: Path, split: str, count: int, with_stock: bool) -> str:
    queries, ingestion, clock = beir.queries_of(folder, split, count), Clock(), Clock()
    store.encoder(choice.configured().encoder).passages(["warm", "warm"])
    store.reranker(choice.configured().reranker).scores("warm", ["warm"])
    store.entailment(choice.entailment_for(choice.configured().reranker))
    with ExitStack() as stack:
        with ingestion.timing("Whetstone"):
            collection = stack.enter_context(scratch.collection_of(beir.corpus_of(folder), keep=False, reuse=False))
        index = collection.live_index()
        assert index
        passages = PostgresCorpus(index).passages(list(index.passages.order_by("pk").values_list("pk", flat=True)))
        texts = [passage.indexed for passage in passages]
        with ingestion.timing("Bare inference"):
            store.encoder(index.encoder).passages(texts)
        peer = Peer(choice.pair_of(index))
        with ingestion.timing("In one process"):
            peer.ingest(texts)
        searches = _searches(index, peer, passages)
        if with_stock:
            stock = Stock(choice.pair_of(index))
            with ingestion.timing("Stock"):
                matrix = stock.ingest(texts)
            models = Fp32Models(stock, store.encoder(index.encoder).multilingual)
            searches[_STOCK] = lambda text: _stock_search(stock, models, passages, text)
            in_fp32 = _in_fp32(index, models, Fp32Corpus(index, [passage.id for passage in passages], matrix))

        for search in searches.values():
            search("A first search loads what is loaded late.")
        rankings: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for turn, query in enumerate(queries):
            for name in np.random.default_rng(turn).permutation(list(searches)).tolist():
                cache.forget()
                with clock.timing(name):
                    ranked = searches[name](query.text)
                rankings[name][query.id] = _sources(ranked)
                time.sleep(_SPIN_SECONDS * (name == _STOCK))
            if with_stock:
                rankings["fp32"][query.id] = _sources(in_fp32(query.text))
                time.sleep(_SPIN_SECONDS)
    quality = {name: ranking_scores(queries, ranked)["nDCG@10"] for name, ranked in rankings.items()}
    title = f"{folder.resolve().name}: {len(passages)} passages, {len(queries)} queries"
    return "\n".join([title, *_ingestion_table(ingestion), *_search_table(list(searches), clock, quality)])


def _searches(index: Index, peer: Peer, passages: Sequence[Passage]) -> dict[str, Search]:
    def ours(text: str, depth: Depth) -> list[Passage]:
        stage = Methods(chain="off").evidence_stage(assembly.resources(index))
        record = stage.find(Question(text, depth, CANDIDATES), Record(Plan.from_texts(text, [text])))
        return [item.passage for item in record.evidence or ()]

    def all_reranked(text: str) -> list[Passage]:
        resources = assembly.resources(index)
        candidates = HybridRetriever(resources).retrieve(text, Filters(), CANDIDATES)
        return _by_score(rerank(resources.reranker(), text, candidates))

    def theirs(text: str, reranked: int) -> list[Passage]:
        return [passages[place] for place in peer.search(text, CANDIDATES, reranked)]

    return {
        "Whetstone, `fast`": lambda text: ours(text, "fast"),
        "In one process, none reranked": lambda text: theirs(text, 0),
        "Whetstone, `auto`": lambda text: ours(text, "auto"),
        f"In one process, {RERANKED['auto']} reranked": lambda text: theirs(text, RERANKED["auto"]),
        _SAME_DEPTH: all_reranked,
    }


def _stock_search(stock: Stock, models: Fp32Models, passages: Sequence[Passage], text: str) -> list[Passage]:
    candidates = [passages[place] for place in stock.candidates(text, CANDIDATES)]
    return [candidates[at] for at in np.argsort(-models.scores(text, [passage.indexed for passage in candidates]))]


def _in_fp32(index: Index, models: Any, corpus: Fp32Corpus) -> Search:
    """Whetstone's ranking with the stock pipeline's models."""
    retriever = HybridRetriever(replace(assembly.resources(index), corpus=corpus, encoder=lambda: models))
    return lambda text: _by_score(rerank(models, text, retriever.retrieve(text, Filters(), CANDIDATES)))


def _by_score(candidates: Sequence[Candidate]) -> list[Passage]:
    return [candidate.passage for candidate in sorted(candidates, key=lambda candidate: -candidate.score)]


def _sources(passages: Sequence[Passage]) -> list[str]:
    return list(dict.fromkeys(passage.source for passage in passages))


def _ingestion_table(clock: Clock) -> Iterator[str]:
    yield "\n| Ingestion | Seconds | Times bare | Processor seconds | Times bare |\n|---|---|---|---|---|"
    for name in clock.wall:
        pairs = ((times[name][0], times["Bare inference"][0]) for times in (clock.wall, clock.processor))
        yield f"| {name} | " + " | ".join(f"{own:.1f} | {own / bare:.2f}" for own, bare in pairs) + " |"


def _search_table(names: Sequence[str], clock: Clock, quality: dict[str, list[float]]) -> Iterator[str]:
    yield "\n| Search | Median ms | Mean processor ms | nDCG@10 |\n|---|---|---|---|"
    for name in names:
        times = f"{1000 * median(clock.wall[name]):.1f} | {1000 * fmean(clock.processor[name]):.1f}"
        yield f"| {name} | {times} | {fmean(quality[name]):.3f} |"
    if fp32 := quality.get("fp32"):
        low, high = paired_interval(quality[_SAME_DEPTH], fp32)
        gain = f"The served models gain {low:+.3f} to {high:+.3f} (95%)."
        yield f"\n{_SAME_DEPTH}, has {fmean(fp32):.3f} with the fp32 models. {gain}"
