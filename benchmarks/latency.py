"""Time through the API, beside another checkout of Whetstone. docs/evaluation.md has the method.

python -m benchmarks.latency BEIR_FOLDER [--against CHECKOUT]

Both installations run at once and take turns, question by question, so that they meet the same machine. No question is
asked twice. With `--against`, it fails unless this checkout is faster by the ratios in `GAINS`.
"""

import argparse
import json
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import count, cycle, islice
from pathlib import Path
from statistics import median

import psutil

from benchmarks.installation import Api, Checks, Installation, eventually, installation

SLUG = "latency"
FAST, AUTO, EDIT = "A `fast` answer, ms", "An `auto` answer, ms", "Excluding the best passage, ms"
CROWD_FAST, CROWD_AUTO = "`fast` answers a second, all users at once", "`auto` answers a second, all users at once"
QUERIES, ALL_QUERIES, BYTES = "Queries before the reply", "Queries with the bookkeeping after it", "Bytes a record"
ON_DISK = "Bytes a run on disk, with its indexes"
QUIET = ", with the workers suspended"
GAINS = {FAST: 3, AUTO: 1.5, EDIT: 2.5, CROWD_FAST: 2, CROWD_AUTO: 2, BYTES: 3}
MOST_QUERIES = 12
_ROUNDS = 3  # of each crowd, in turns
_RESTING = 4  # seconds, in which a job that is due would start

# For `whetstone shell`. It uses only what every version has.
_COUNT_QUERIES = """
import json, os
from django.db import connection
from django.test import RequestFactory
from django.urls import resolve

given, path, counts = json.loads(os.environ["COUNTED"]), "/api/v1/runs/", []
for body in given["bodies"]:
    made = []
    request = RequestFactory().post(path, body, "application/json", headers={"Authorization": given["authorization"]})
    with connection.execute_wrapper(lambda execute, *statement: made.append(1) or execute(*statement)):
        reply = resolve(path).func(request)
        assert reply.status_code == 201, reply.data
        before = len(made)
        reply.close()
    counts.append([before, len(made)])
print(json.dumps(counts))
"""

Figures = dict[str, list[float]]  # by name, one for each side


@dataclass(frozen=True)
class Side:
    site: Installation
    users: Sequence[Api]  # the owner, and then readers


def set_up(site: Installation, documents: Sequence[dict[str, str]], users: int) -> Side:
    url, readers = site.up(), [f"simulated-{number}" for number in range(1, users)]
    owner = site.api("owner", url)
    owner.post("collections/", {"slug": SLUG})
    side = Side(site, [owner, *(site.api(name, url) for name in readers)])
    for name in readers:
        owner.post(f"collections/{SLUG}/members/", {"username": name, "role": "reader"})
    for start in range(0, len(documents), 500):
        owner.post(f"collections/{SLUG}/documents/", documents[start : start + 500])
    owner.settle(SLUG, 3600)
    return side


def rest(sides: Sequence[Side]) -> None:
    """Until all workers are idle, so that a measure inherits no backlog and finds all that is prepared in advance."""

    def worked() -> float:
        workers = [process for side in sides for process in side.site.find("celery")]
        with suppress(psutil.NoSuchProcess):
            before = sum(sum(process.cpu_times()[:2]) for process in workers)
            time.sleep(_RESTING)
            return sum(sum(process.cpu_times()[:2]) for process in workers) - before
        return _RESTING

    eventually(lambda: worked() <= _RESTING / 10, "the workers to rest", 3600)


def measure(sides: Sequence[Side], questions: Sequence[str], each: int, seconds: float, pause: float) -> Figures:
    """The edits come last, since they make fixes that later searches would have to read."""
    supply, figures = _distinct(questions), dict[str, list[float]]()

    def time_both_ways(name: str, count: int, prepare: Callable[[Api, str], Callable[[], object]]) -> None:
        rest(sides)
        figures[name] = _in_turns(sides, islice(supply, count), pause, prepare)
        rest(sides)
        with _suspended(sides):
            figures[name + QUIET] = _in_turns(sides, islice(supply, count), pause, prepare)
        _drop_backlog(sides)

    rest(sides)
    for side, question in zip(cycle(sides), islice(supply, len(sides) * min(each, 5)), strict=False):
        side.users[0].ask(SLUG, question)
    time_both_ways(FAST, each, partial(_asking, depth="fast"))
    time_both_ways(AUTO, each, partial(_asking, depth="auto"))
    counted = [questions[at % len(questions)] for at in range(2 * each)]
    figures[QUERIES], figures[ALL_QUERIES] = map(list, zip(*(_queries(side, counted) for side in sides), strict=True))
    for name, depth in ((CROWD_FAST, "fast"), (CROWD_AUTO, "auto")):
        crowd = partial(_crowd, sides=sides, questions=questions, depth=depth, seconds=seconds / _ROUNDS)
        rounds = [[crowd(side) for side in sides] for _ in range(_ROUNDS)]
        figures[name] = [median(rates) for rates in zip(*rounds, strict=True)]
    figures[BYTES], figures[ON_DISK] = map(list, zip(*(_bytes_a_run(side.site) for side in sides), strict=True))
    time_both_ways(EDIT, each // 2 + 1, _excluding)
    return figures


_numbers = count(1_000)


def _distinct(questions: Sequence[str]) -> Iterator[str]:
    """Once they run out, they come again with a number, so that no cache of whole questions helps."""
    yield from questions
    yield from _numbered(questions)


def _numbered(questions: Sequence[str]) -> Iterator[str]:
    return (f"{questions[number % len(questions)]} {number}" for number in _numbers)


def _asking(api: Api, question: str, depth: str) -> Callable[[], object]:
    return lambda: api.ask(SLUG, question, depth=depth)


def _excluding(api: Api, question: str) -> Callable[[], object]:
    run = api.ask(SLUG, question)
    edits = [{"op": "exclude", "passage": run["evidence"][0]["passage"]}]
    return lambda: api.post(f"runs/{run['id']}/edits/", {"edits": edits})


def _in_turns(
    sides: Sequence[Side],
    questions: Iterator[str] | Sequence[str],
    pause: float,
    prepare: Callable[[Api, str], Callable[[], object]],
) -> list[float]:
    """Each side's median, in milliseconds."""
    times = defaultdict[int, list[float]](list)
    for turn, question in enumerate(questions):
        for at in sorted(range(len(sides)), reverse=bool(turn % 2)):
            request = prepare(sides[at].users[0], question)
            time.sleep(pause)
            started = time.perf_counter()
            request()
            times[at].append(1000 * (time.perf_counter() - started))
    return [median(times[at]) for at in range(len(sides))]


@contextmanager
def _suspended(sides: Sequence[Side]) -> Iterator[None]:
    """Their workers."""
    with ExitStack() as stack:
        for worker in (process for side in sides for process in side.site.find("celery")):
            with suppress(psutil.NoSuchProcess):
                worker.suspend()
                stack.callback(worker.resume)
        yield


def _drop_backlog(sides: Sequence[Side]) -> None:
    """Of reviews and of the inbox, which would take minutes to work off."""
    for side in sides:
        side.site.sql("UPDATE agents_review SET due = NULL WHERE due IS NOT NULL")
        side.site.sql("DELETE FROM feedback_case WHERE changes > 0")


def _crowd(side: Side, sides: Sequence[Side], questions: Sequence[str], depth: str, seconds: float) -> float:
    """Answers a second, while each user asks again as soon as they have one. Only that side's workers run."""

    def visit(api: Api) -> int:
        for answered, question in enumerate(_numbered(questions), 1):
            api.ask(SLUG, question, depth=depth)
            if time.perf_counter() > started + seconds:
                return answered
        return 0

    with _suspended([other for other in sides if other is not side]), ThreadPoolExecutor(len(side.users)) as pool:
        started = time.perf_counter()
        rate = sum(pool.map(visit, side.users)) / (time.perf_counter() - started)
    _drop_backlog([side])
    return rate


def _queries(side: Side, questions: Sequence[str]) -> tuple[float, float]:
    """The medians for a `fast` search, in a new process that starts with empty caches."""
    bodies = [{"collection": SLUG, "question": question, "depth": "fast"} for question in questions]
    given = json.dumps({"bodies": bodies, "authorization": f"Bearer {side.users[0].token}"})
    before, in_all = zip(
        *json.loads(side.site.output("shell", "-v", "0", "-c", _COUNT_QUERIES, COUNTED=given)), strict=True
    )
    return median(before), median(in_all)


def _bytes_a_run(site: Installation) -> tuple[float, float]:
    site.sql("VACUUM FULL search_run")
    columns = site.sql(
        "SELECT attname FROM pg_attribute WHERE attrelid = 'search_run'::regclass AND attname ^@ 'record'"
    )
    stored = " + ".join(f"pg_column_size({name})" for (name,) in columns)
    sizes = f"avg({stored}), pg_total_relation_size('search_run') / count(*)"
    [(record, on_disk)] = site.sql(f"SELECT {sizes} FROM search_run")
    return float(record), float(on_disk)


def report(figures: Figures, checks: Checks) -> None:
    for name, (ours, *others) in figures.items():
        if not others:
            print(f"{name}: {ours:.1f}")
            continue
        gain = ours / others[0] if name in (CROWD_FAST, CROWD_AUTO) else others[0] / ours
        told = f"{others[0]:.1f} there, {ours:.1f} here, {gain:.2f} times better"
        if name in GAINS:
            checks.that(f"{name}, {GAINS[name]} times better", gain >= GAINS[name], told)
        else:
            print(f"     {name}: {told}")
    checks.that(f"at most {MOST_QUERIES} queries before the reply", figures[QUERIES][0] <= MOST_QUERIES)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--against", type=Path, help="a checkout that runs with this Python. It keeps models in .models"
    )
    parser.add_argument("--questions", type=int, default=70, help="for each time")
    parser.add_argument("--users", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=30, help="of all users at once, for each depth")
    parser.add_argument("--pause", type=float, default=0.1, help="seconds before each timed request")
    options, checks = parser.parse_args(), Checks()
    corpus, queries = (
        [json.loads(line) for line in (options.folder / name).read_bytes().splitlines()]
        for name in ("corpus.jsonl", "queries.jsonl")
    )
    documents = [
        {"source": row["_id"], "title": row.get("title", ""), "text": row["text"]} for row in corpus if row["text"]
    ]
    with ExitStack() as stack:
        sites = [
            stack.enter_context(installation(WHETSTONE_RATE_LIMIT="1000000")) for _ in range(1 + bool(options.against))
        ]
        for other in sites[1:]:
            other.checkout = options.against.resolve()
            other.settings["WHETSTONE_MODELS"] = str(options.against.resolve() / ".models")
        sides = [set_up(site, documents, options.users) for site in sites]
        questions = [row["text"] for row in queries]
        report(measure(sides, questions, options.questions, options.seconds, options.pause), checks)
    checks.exit()


if __name__ == "__main__":
    main()
