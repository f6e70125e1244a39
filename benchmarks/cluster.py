"""Two web processes, two workers and two schedulers, each with a home of its own, on an external database and broker.

python -m benchmarks.cluster
"""

import json
import re
import secrets
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import httpx
from prometheus_client.parser import text_string_to_metric_families

from benchmarks import shop
from benchmarks.installation import Api, Checks, Installation, eventually, installation

SITE = "http://localhost"  # the address of the proxy that would stand before them; nothing is sent to it
BATCHES, NOTES = 6, 60  # collections that are filled at once, and the documents of each


def at_once(act: Callable[[Any], Any], subjects: list[Any]) -> list[Any]:
    with ThreadPoolExecutor(len(subjects)) as pool:
        return list(pool.map(act, subjects))


def logged(machine: Installation) -> list[dict[str, Any]]:
    return [json.loads(line) for line in machine.log.read_text().splitlines() if line.startswith("{")]


def searches(api: Api) -> float:
    families = text_string_to_metric_families(api.http.get(f"{api.url}/metrics").raise_for_status().text)
    runs = next(family for family in families if family.name == "whetstone_runs")
    return sum(sample.value for sample in runs.samples if sample.labels["kind"] == "search")


def ingestion(check: Checks, a: Api, b: Api, workers: list[Installation]) -> None:
    shop.stock(a)
    collection = b.get("collections/shop/")
    check.same(
        "files sent to one process are read by workers elsewhere",
        (collection["documents"], collection["failed"]),
        (2 * len(shop.GOODS), 0),
    )
    slugs = [f"batch{number}" for number in range(BATCHES)]
    for slug in slugs:
        a.post("collections/", {"slug": slug})
    documents = [
        {"source": f"note {n}", "text": f"Delivery {n} came by van on a wet morning. " * 5} for n in range(NOTES)
    ]
    at_once(
        lambda pair: pair[0].post(f"collections/{pair[1]}/documents/", documents),
        [(x, s) for s in slugs for x in (a, b)],
    )
    for slug in slugs:
        b.settle(slug)
    sizes = {
        (collection["documents"], collection["passages"])
        for collection in (b.get(f"collections/{slug}/") for slug in slugs)
    }
    check.same("documents sent to both at once are stored once", sizes, {(NOTES, NOTES)})
    turns = [sum(line.get("task") == "search.tasks.ingest" for line in logged(worker)) for worker in workers]
    check.that("both workers ingest", all(turns), turns)


def requests(check: Checks, a: Api, b: Api, buyers: list[Api]) -> None:
    body, key = {"collection": "shop", "question": "Is there a glass jug?"}, {"Idempotency-Key": "one"}
    runs = at_once(lambda api: api.post("runs/", body, headers=key)["id"], [a, b] * 3)
    check.same("one Idempotency-Key at both makes one run", len(set(runs)), 1)
    stream = b.http.get(f"runs/{a.ask('shop', 'Any oak tray?')['id']}/", headers={"Accept": "text/event-stream"})
    check.that("one streams the other's run", "event: done" in stream.text)
    template = shop.publish(a, 0, price=7)
    at_once(lambda api: api.post(f"{template}purchase/", {"price": 7}), buyers * 3)
    check.same("a purchase at both is charged once", [api.get("wallet/")["balance"] for api in buyers], [13, 13])


def learning(check: Checks, a: Api, b: Api, trainer: Installation) -> None:
    before = shop.answers(a)
    check.same("both give the same answers", shop.answers(b), before)
    shop.teach(a, b)
    at_once(lambda api: api.post("collections/shop/trainings/", {"parts": ["ranker"]}), [a, b])
    a.settle("shop", 600)
    trainings = [(training["status"], training["release"]) for training in b.every("collections/shop/trainings/")]
    check.same("a training asked of both runs once, and makes a release", trainings, [("done", 1)])
    shop.tune(trainer)
    a.settle("shop")
    after = shop.answers(a)
    check.same("a model that was tuned on another machine goes live", after[0][0], f"{before[0][0]}-r2")
    check.same("both give the same answers with it", shop.answers(b), after)
    b.post("collections/shop/releases/0/promote/")
    check.same("a rollback at one holds at the other", shop.answers(a)[0][0], before[0][0])
    first = a.ask("shop", shop.question("glass jug"), learn=False)["evidence"][0]["source"]
    b.call(
        "DELETE",
        f"collections/shop/documents/{b.get('collections/shop/documents/', source=first)['results'][0]['id']}/",
    )
    left = [item["source"] for item in a.ask("shop", shop.question("glass jug"), learn=False)["evidence"]]
    check.that("a document deleted at one is gone at the other", left and first not in left)


def browsing(check: Checks, site: Installation, a: Api, b: Api) -> None:
    link = site.output("login").removeprefix(SITE)
    with httpx.Client(trust_env=False) as browser:
        form = browser.get(a.url + link)
        if token := re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', form.text):
            browser.post(a.url + link, data={"csrfmiddlewaretoken": token[1]})
        document = b.get("collections/shop/documents/", source="page0.txt")["results"][0]["id"]
        original = browser.get(f"{b.url}/c/shop/documents/{document}/original/")
    check.same("a browser signed in at one downloads a file from the other", original.content, shop.page(shop.GOODS[0]))


def main() -> None:
    check, started = Checks(), time.monotonic()
    shared = {"WHETSTONE_SECRET_KEY": secrets.token_urlsafe(50), "WHETSTONE_URL": SITE, "WHETSTONE_LOG_FORMAT": "json"}
    with installation(external=True, **shared) as site:
        webs, workers = ([site.machine(f"{kind}{n}") for n in (1, 2)] for kind in ("web", "worker"))
        for machine in workers:  # all start at once, on an empty database
            machine.start("worker")
            machine.start("scheduler")
        urls = at_once(lambda machine: machine.up("web"), webs)
        site.sign_up("owner", "buyer")
        a, b = (site.api("owner", url) for url in urls)
        ingestion(check, a, b, workers)
        requests(check, a, b, [site.api("buyer", url) for url in urls])
        learning(check, a, b, site.machine("trainer"))
        browsing(check, site, a, b)

        ((made,),) = site.sql("SELECT count(*) FROM search_run WHERE parent_id IS NULL")
        eventually(lambda: min(searches(a), searches(b)) >= made, "the metrics", 30)
        check.same(f"each one's metrics count the {made} searches of both", (searches(a), searches(b)), (made, made))
        lines = [line for machine in (*webs, *workers) for line in logged(machine)]
        stored = {str(pk) for (pk,) in site.sql("SELECT id FROM search_run")}
        check.same("the logs name every run", {line["run_id"] for line in lines if line["message"] == "run"}, stored)
        check.same("no process logs an error", [line for line in lines if line["level"] == "error"], [])
        typed = [line for line in lines if any(word in str(line) for word in ("glass", "page0", "shop"))]
        check.same("nor anything that a user typed", typed, [])
        doctor = workers[0].run("doctor")
        check.that("doctor passes", doctor.returncode == 0, doctor.stdout if doctor.returncode else "")
    print(f"{time.monotonic() - started:.0f} s")
    check.exit()


if __name__ == "__main__":
    main()
