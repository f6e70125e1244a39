"""The studies of `benchmarks.scale`. Each compares two collections, and asks them in turn."""

import datetime
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, median

import numpy as np
import psutil
from django.contrib.auth.models import User
from django.core.cache import caches

from benchmarks.bulk import FIRST_DAY, Material
from benchmarks.installation import Checks
from search.core.question import Depth, Filters
from search.index import dense
from search.inference import cache
from search.models import Index
from search.runs import actions, execution


def milliseconds(indexes: Sequence[Index], user: User, questions: Sequence[str], depth: Depth) -> list[float]:
    """The median for each index, with nothing cached."""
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


def recall(checks: Checks, index: Index, questions: Material, is_real: bool) -> None:
    """Against a brute-force search in NumPy. The target is for real vectors, so synthetic ones are only reported."""
    days = {pk: (date - FIRST_DAY).days for pk, date in index.passages.values_list("pk", "document__date") if date}
    ids = np.array(list(days))
    matrix = np.concatenate([_vectors(index, part.tolist()) for part in np.array_split(ids, 50)])
    cosines = matrix @ questions.vectors.T
    for share in (100, 10, 1):
        filters = Filters(before=FIRST_DAY + datetime.timedelta(share - 1)) if share < 100 else Filters()
        passing, shares = np.array(list(days.values())) < share, []
        for vector, column in zip(questions.vectors, cosines.T, strict=True):
            scores = dense.search(index, vector, filters, 100)
            exact = ids[passing][np.argsort(-column[passing])[:10]]
            shares.append(len({*sorted(scores, key=lambda pk: -scores[pk])[:10]} & {*exact.tolist()}) / 10)
        claim = f"dense recall@10 among {len(ids):,} passages, of which {share}% pass the filter"
        if is_real:
            checks.that(claim, fmean(shares) >= 0.95, f"{fmean(shares):.3f}")
        else:
            print(f"     {claim}, mostly synthetic: {fmean(shares):.3f}")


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


def _vectors(index: Index, passages: list[int]) -> np.ndarray:
    by_passage = dense.vectors(index, passages)
    return np.stack([by_passage[pk] for pk in passages])
