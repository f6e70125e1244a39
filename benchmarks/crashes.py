"""kill -9 each process of `whetstone up` in turn, during ingestion, edits, purchases and training.

python -m benchmarks.crashes [--only PROCESS...]

Clients repeat a request, with its Idempotency-Key, after a dropped connection or a 503. A 500 fails the benchmark.
"""

import argparse
import itertools
import signal
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import psutil

from benchmarks import shop
from benchmarks.installation import Api, Checks, Installation, eventually, installation
from whetstone.runtime import processes
from whetstone.runtime.supervisor.port import is_healthy

BUYERS, TEMPLATES = [f"buyer{number}" for number in range(40)], 20
BACKLOG = 60  # documents
VICTIMS: dict[str, Callable[[Installation], list[psutil.Process]]] = {
    "the worker's children": lambda site: site.find("--skip-checks worker")[1:],
    "the worker": lambda site: site.find("--skip-checks worker")[:1],
    "the web process": lambda site: site.find("uvicorn"),
    "Valkey": lambda site: site.find("valkey-server"),
    "PostgreSQL": lambda site: site.find("bin/postgres")[:1],
}
UNDER_WAY = """
SELECT EXISTS (SELECT FROM search_job WHERE status = 'indexing')
AND EXISTS (SELECT FROM feedback_training WHERE status = 'running')
AND EXISTS (SELECT FROM search_run WHERE status = 'running' AND parent_id IS NOT NULL
    AND updated > now() - interval '1s')
"""


@dataclass
class Traffic:
    """Three clients, and all that the site has acknowledged to them."""

    owner: Api
    buyers: dict[str, Api]
    templates: list[str]
    documents: dict[str, str] = field(default_factory=dict)  # the text of each source
    edits: dict[str, tuple[str, int]] = field(default_factory=dict)  # for each parent: its child, and how many edits
    purchases: Counter[str] = field(default_factory=Counter)
    numbers: "itertools.count[int]" = field(default_factory=itertools.count)

    def send(self, count: int) -> None:
        batch = dict(self._document() for _ in range(count))
        self.owner.insist("collections/inbox/documents/", [{"source": s, "text": text} for s, text in batch.items()])
        self.documents |= batch

    def upload(self, _: int) -> None:
        source, text = self._document()
        self.owner.insist("collections/inbox/documents/", files={"file": (source, text.encode())})
        self.documents[source] = text

    def edit(self, turn: int) -> None:
        good = shop.TAUGHT[turn % len(shop.TAUGHT)]
        run = self.owner.insist("runs/", {"collection": "shop", "question": shop.question(good), "limit": 40})
        edits = shop.labels(run, good)["edits"] + [{"op": "style", "length": "short"}]
        self.edits[run["id"]] = self.owner.insist(f"runs/{run['id']}/edits/", {"edits": edits})["id"], len(edits)

    def buy(self, turn: int) -> None:
        """Once all are bought, it goes on with repeats, which must charge nothing."""
        template, buyer = divmod(turn, len(BUYERS))
        self.buyers[BUYERS[buyer]].insist(f"{self.templates[template % TEMPLATES]}purchase/", {"price": 1})
        self.purchases[BUYERS[buyer]] += template < TEMPLATES

    def counts(self) -> tuple[int, int, int]:
        return len(self.documents), len(self.edits), self.purchases.total()

    def _document(self) -> tuple[str, str]:
        number = next(self.numbers)
        return (
            f"note{number}.txt",
            f"Parcel {number} left the yard at dawn, and the driver signed for it. " * 4 + "End.",
        )


def repeat(act: Callable[[int], None], pause: float, stop: threading.Event) -> None:
    for turn in itertools.count():
        if stop.wait(pause):
            return
        act(turn)


def without_broker(check: Checks, site: Installation, traffic: Traffic, valkey: list[psutil.Process]) -> None:
    """The supervisor is paused meanwhile, or it would bring Valkey back at once."""
    supervisor = site.started[0]
    supervisor.send_signal(signal.SIGSTOP)
    try:
        processes.kill(valkey)
        runs = [traffic.owner.ask("shop", shop.question(good)) for good in shop.GOODS[-5:]]
        traffic.send(5)
        traffic.edit(0)
        answered = all(run["evidence"] and run["status"] == "done" for run in runs)
        check.that("search, edits and uploads work with no broker", answered and not site.find("valkey-server"))
    finally:
        supervisor.send_signal(signal.SIGCONT)


def crash(check: Checks, site: Installation, traffic: Traffic, name: str) -> None:
    api = traffic.owner

    def all_under_way() -> bool:
        if not site.sql("SELECT 1 FROM search_job WHERE status = 'read' OFFSET 10"):
            traffic.send(BACKLOG)
        api.insist("collections/shop/trainings/", {"parts": ["ranker"]})
        return any(site.sql(UNDER_WAY)[0][0] for _ in range(100))

    eventually(all_under_way, "ingestion, an edit and a training to be under way together")
    ((training,),) = site.sql("SELECT max(id) FROM feedback_training")
    doomed, killed, sources = VICTIMS[name](site), time.monotonic(), list(traffic.documents)
    if name == "Valkey":
        without_broker(check, site, traffic, doomed)
    else:
        processes.kill(doomed)
    eventually(lambda: is_healthy(api.url), "the site")
    edits = len(traffic.edits)
    eventually(lambda: len(traffic.edits) > edits, "edits")
    serving = time.monotonic() - killed

    def ended() -> tuple[str, int] | None:
        ((status, attempts),) = site.sql(f"SELECT status, attempts FROM feedback_training WHERE id = {training}")
        stored = {source for (source,) in site.sql("SELECT source FROM search_document")}
        return (status, attempts) if status in ("done", "failed") and stored >= set(sources) else None

    status, attempts = eventually(ended, "the documents and the training", 180)
    took = f"edits after {serving:.0f} s, the jobs after {time.monotonic() - killed:.0f} s, training attempt {attempts}"
    check.that(f"work resumes after killing {name}", doomed and status == "done", took)


def audit(check: Checks, site: Installation, traffic: Traffic) -> None:
    api, (documents, edits, purchases) = traffic.owner, traffic.counts()
    for slug in ("inbox", "shop"):
        api.settle(slug)
    inbox = "(SELECT id FROM search_collection WHERE slug = 'inbox')"
    stored = site.sql(f"SELECT source, text FROM search_document WHERE collection_id = {inbox}")
    check.same(f"{documents} documents are each there once", sorted(stored), sorted(traffic.documents.items()))
    state = api.get("collections/inbox/")
    check.same("each has one passage, and none failed", (state["passages"], state["failed"]), (documents, 0))

    rows = site.sql(
        "SELECT seen, run_id, count(*) FROM feedback_event WHERE actor = 'person' AND edit <> '' GROUP BY 1, 2"
    )
    logged = sorted((str(parent), (str(child), n)) for parent, child, n in rows if str(parent) in traffic.edits)
    check.same(f"{edits} corrections are each logged once", logged, sorted(traffic.edits.items()))
    children = [api.get(f"runs/{child}/") for child, _ in traffic.edits.values()]
    standing = [(run["status"], len(run["edits"])) for run in children]
    check.same("and stand in their runs", standing, [("done", count) for _, count in traffic.edits.values()])
    check.same("no run is left running", site.sql("SELECT id FROM search_run WHERE status = 'running'"), [])

    wallets = {name: traffic.buyers[name].get("wallet/") for name in BUYERS}
    balances = {name: (wallet["balance"], wallet["held"]) for name, wallet in wallets.items()}
    paid = traffic.purchases
    check.same(f"{purchases} purchases are each charged once", balances, {n: (20 - paid[n], paid[n]) for n in BUYERS})
    check.same("and owed once to the author", api.get("wallet/")["coming"], purchases)
    made = [training["release"] for training in api.every("collections/shop/trainings/") if training["release"]]
    releases = [release["number"] for release in api.every("collections/shop/releases/") if release["number"]]
    check.that("each release comes from one training", made and made == releases, releases)
    doctor = site.run("doctor")
    check.that("doctor passes", doctor.returncode == 0, doctor.stdout if doctor.returncode else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=VICTIMS, default=list(VICTIMS), help="the processes to kill")
    options, check, started = parser.parse_args(), Checks(), time.monotonic()
    with installation() as site:
        url = site.up()
        site.sign_up("owner", *BUYERS)
        api = site.api("owner", url)
        shop.stock(api)
        shop.teach(api)
        api.post("collections/", {"slug": "inbox"})
        templates = [shop.publish(api, number, price=1) for number in range(TEMPLATES)]
        traffic, stop = Traffic(api, {name: site.api(name, url) for name in BUYERS}, templates), threading.Event()
        with ThreadPoolExecutor() as pool:
            acts = ((traffic.upload, 1.5), (traffic.edit, 0.2), (traffic.buy, 0.2))
            clients = [pool.submit(repeat, act, pause, stop) for act, pause in acts]
            try:
                for name in options.only:
                    crash(check, site, traffic, name)
            finally:
                stop.set()
                for client in clients:
                    client.result()
        audit(check, site, traffic)
    print(f"{time.monotonic() - started:.0f} s")
    check.exit()


if __name__ == "__main__":
    main()
