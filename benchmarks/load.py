"""Twenty simulated users at once: alone, then during ingestion and training, then far too many.

python -m benchmarks.load FOLDER

The data set's first documents are the collection, and the others are what is ingested. Each user asks, thinks for two
to six seconds, and grades the sources of one answer in five. Each question gets a number, so that no cache helps.
"""

import argparse
import json
import random
import threading
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import count, cycle
from pathlib import Path
from statistics import median, quantiles
from typing import Any

import httpx

from benchmarks.installation import Api, Checks, installation

_USERS, _DOCUMENTS, _BATCH, _FLOOD = 20, 1_000, 100, 300
_THINKING = 2, 6  # seconds
_numbers = count(1_000)


def timed(api: Api, path: str, body: object) -> tuple[int, float, Any]:
    """A failed run or connection has the status 0."""
    started = time.perf_counter()
    try:
        reply = api.http.post(path, json=body)
    except httpx.TransportError:
        return 0, time.perf_counter() - started, None
    run = reply.json() if reply.is_success else None
    return 0 if run and run["status"] != "done" else reply.status_code, time.perf_counter() - started, run


def question(texts: Sequence[str], chance: random.Random) -> dict[str, str]:
    return {"collection": "load", "question": f"{chance.choice(texts)} {next(_numbers)}"}


def crowd(users: Sequence[Api], texts: Sequence[str], seconds: float) -> tuple[Counter[int], float, str]:
    """The statuses, the 95th percentile, and a summary."""
    deadline, seen = time.monotonic() + seconds, list[tuple[int, float]]()

    def visit(number: int) -> None:
        chance = random.Random(number)
        while time.monotonic() < deadline:
            time.sleep(chance.uniform(*_THINKING))
            status, taken, run = timed(users[number], "runs/", question(texts, chance))
            seen.append((status, taken))
            if chance.random() < 0.2 and run and (listed := run["evidence"][:5]):
                liked = chance.choice(listed)
                edits = [
                    {"op": "label", "passage": item["passage"], "grade": 2 if item is liked else 0} for item in listed
                ]
                seen.append(timed(users[number], f"runs/{run['id']}/edits/", {"edits": edits})[:2])

    with ThreadPoolExecutor(len(users)) as pool:
        list(pool.map(visit, range(len(users))))
    times = [taken for _, taken in seen]
    slow = quantiles(times, n=20)[-1]
    told = f"{len(seen)} requests, median {median(times):.2f} s, p95 {slow:.2f} s"
    return Counter(status for status, _ in seen), slow, told


def keep_busy(owner: Api, documents: Sequence[dict[str, str]], stop: threading.Event) -> None:
    """Documents and a training are always waiting."""
    supply = ({**document, "source": f"more-{next(_numbers)}"} for document in cycle(documents))
    while not stop.is_set():
        if owner.get("collections/load/")["pending"] < _BATCH:
            owner.post("collections/load/documents/", [next(supply) for _ in range(_BATCH)])
        owner.post("collections/load/trainings/", {})
        stop.wait(5)


def flood(checks: Checks, users: Sequence[Api], texts: Sequence[str]) -> None:
    chance = random.Random(0)
    with ThreadPoolExecutor(_FLOOD) as pool:
        seen = list(pool.map(lambda at: timed(users[at % len(users)], "runs/", question(texts, chance)), range(_FLOOD)))
    statuses, refusals = Counter(reply[0] for reply in seen), [reply[1] for reply in seen if reply[0] in (429, 503)]
    checks.that(f"{_FLOOD} questions at once are answered or refused", statuses.keys() <= {201, 429, 503}, statuses)
    told = refusals and f"median {median(refusals):.2f} s, at most {max(refusals):.2f} s"
    checks.that("refusals are quick", refusals and max(refusals) < 3, told)
    checks.same("the site answers afterwards", timed(users[0], "runs/", question(texts, chance))[0], 201)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seconds", type=int, default=300, help="of each load")
    options, checks = parser.parse_args(), Checks()
    corpus, queries = (
        [json.loads(line) for line in (options.folder / name).read_bytes().splitlines()]
        for name in ("corpus.jsonl", "queries.jsonl")
    )
    documents = [{"source": row["_id"], "title": row.get("title", ""), "text": row["text"]} for row in corpus]
    texts, names = [row["text"] for row in queries], [f"simulated-{number}" for number in range(_USERS)]
    with installation() as site:
        url = site.up()
        site.sign_up("owner", *names)
        owner, users = site.api("owner", url), [site.api(name, url) for name in names]
        owner.post("collections/", {"slug": "load"})
        for name in names:
            owner.post("collections/load/members/", {"username": name, "role": "reader"})
        owner.post("collections/load/documents/", documents[:_DOCUMENTS])
        owner.settle("load", 900)
        statuses, alone, told = crowd(users, texts, options.seconds)
        checks.that(f"alone, no errors in {told}", statuses.keys() == {201}, statuses)
        with ThreadPoolExecutor(1) as pool:
            background = pool.submit(keep_busy, owner, documents[_DOCUMENTS:], stop := threading.Event())
            try:
                statuses, busy, told = crowd(users, texts, options.seconds)
            finally:
                stop.set()
            background.result()
        checks.that(f"during ingestion and training, no errors in {told}", statuses.keys() == {201}, statuses)
        checks.that("p95 grows under 3 times", busy < 3 * alone, f"{busy / alone:.2f} times")
        added, trainings = (
            owner.get("collections/load/")["documents"] - _DOCUMENTS,
            owner.every("collections/load/trainings/"),
        )
        states = Counter(training["status"] for training in trainings)
        checks.that(
            "both went on meanwhile", added and states.keys() - {"queued", "failed"}, f"{added} documents, {states}"
        )
        flood(checks, users, texts)
    checks.exit()


if __name__ == "__main__":
    main()
