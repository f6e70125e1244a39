"""Schemathesis on every operation of the OpenAPI schema: no request may get a 5xx, or leave a traceback in the log.

    python -m benchmarks.fuzzing [--seconds 150] [--seed 1]

Left to itself it would get 404 for nearly all that it sends. So most requests get real ids, and one of three users:
a collection's owner, a reader and an operator. Accepted requests are then sent again with awkward values.
Deletions come last.
"""

import argparse
import contextlib
import json
import random
import re
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any
from urllib.parse import quote

import httpx
import schemathesis
from schemathesis.cli import schemathesis as command

from benchmarks.installation import Api, Checks, installation

PLANS = {"Basic": 9, "Team": 30, "Solo": 4, "Grand": 900, "Duo": 12, "Firm": 75}
# Fixed, so that text in another language downloads nothing.
MODELS = {
    "WHETSTONE_ENCODER": "sentence-transformers/all-MiniLM-L6-v2",
    "WHETSTONE_RERANKER": "cross-encoder/ms-marco-MiniLM-L6-v2",
}
HERE = "collections/plans/"
# What Schemathesis seldom makes, or cannot: it has no lone surrogates.
AWKWARD = {
    str: ["a\0", "a\ud800", "%s{0}\\²", "中" * 3_000, "9999-12-31", {"a\ud800": 1}],
    int: [2**31, 2**63, 1e308, "²"],
}
# The server would fetch or read what these name.
PLACES = ("location", "encoder", "reranker")


class Page(BaseHTTPRequestHandler):
    """The only site that the server is ever told to crawl."""

    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(b"<title>Plans</title><p>Every plan can be ended with a month's notice.</p>")

    def log_message(self, *arguments: Any) -> None:
        pass


@dataclass
class World:
    users: list[Api]  # the owner, a reader and an operator
    page: str
    chance: random.Random
    runs: list[Any] = field(default_factory=list)
    ids: dict[str, list[Any]] = field(default_factory=dict)

    def furnish(self) -> None:
        owner, reader, _operator = self.users
        owner.post("collections/", {"slug": "plans"})
        texts = {name: f"{name} suits many people. {name} has a price of {PLANS[name]} euros." for name in PLANS}
        documents = [{"source": name, "title": name, "text": text} for name, text in texts.items()]
        owner.post(f"{HERE}documents/", documents)
        owner.post(f"{HERE}documents/", files={"file": ("broken.pdf", b"%PDF-")})
        owner.post(f"{HERE}sources/", {"location": self.page})
        for name in ("rita", "owner"):
            owner.post(f"{HERE}members/", {"username": name, "role": "reader"})
        owner.settle("plans")
        templates = []
        for name in list(PLANS)[1:]:
            first = owner.ask("plans", f"Is Basic cheaper than {name}?", depth="fast")
            edits = [
                {"op": "rewrite_subquery", "subquery": "q1", "text": "Basic price"},
                {"op": "add_subquery", "text": f"{name} price"},
                {"op": "label", "passage": first["evidence"][0]["passage"], "grade": 2},
            ]
            child = owner.post(f"runs/{first['id']}/edits/", {"edits": edits})
            self.runs += [first, child, reader.ask("plans", f"Is Solo cheaper than {name}?", depth="fast")]
            draft = owner.get(f"runs/{child['id']}/draft/")
            templates.append(made := owner.post(f"runs/{child['id']}/draft/", draft | {"title": name})["id"])
            owner.call("PUT", f"templates/{made}/publication/", {"visibility": "everyone", "price": 0, "version": 1})
            reader.post(f"runs/{self.runs[-1]['id']}/templates/{made}/")
            reader.post(f"templates/{made}/reports/", {"reason": "It is wrong."})
            owner.post(f"{HERE}pinned/", {"run": child["id"]})
        owner.post(f"{HERE}trainings/", {})
        owner.settle("plans")
        self.ids = {
            "runs": [run["id"] for run in self.runs],
            "templates": templates,
            "reports": [each["id"] for each in self.users[2].every("store/reports/")],
            "feedback": [each["id"] for each in owner.every("feedback/")],
            "collections": ["plans"],
            "models": ["plans"],
            "members": ["rita"],
            "releases": [0, 1],
            "steps": draft["steps"],
        }
        for kind in ("documents", "jobs", "sources", "pinned"):
            self.ids[kind] = [each["id"] for each in owner.every(f"{HERE}{kind}/")]

    def adapt(self, case: Any) -> None:
        user = self.chance.choices(self.users, (6, 2, 20 if "/store/" in case.path else 2))[0]
        case.headers = {**(case.headers or {}), "Authorization": f"Bearer {user.token}"}
        run = self.chance.choice(self.runs)
        for word, name in re.findall(r"([\w-]+)/\{(\w+)\}", case.path):
            if self.chance.random() < 0.9:
                real = run["id"] if word == "runs" else self.chance.choice(self.ids.get(word) or [1, 2, 3])
                case.path_parameters = {**(case.path_parameters or {}), name: real}
        if case.method == "DELETE" and case.path.endswith("/collections/{slug}/"):
            case.path_parameters = {"slug": self.users[0].post("collections/", {"slug": self._name()})["slug"]}
        real = self._values(run)
        case.query = case.query and {name: self._field(name, value, real) for name, value in case.query.items()}
        if case.media_type == "application/json":
            case.body = self._field("", case.body, real)
        if isinstance(case.body, dict):  # nothing is fetched from, or read on, a place that the fuzzer names
            if "location" in case.body:
                case.body["location"] = self.page + quote(ascii(case.body["location"])[:40], safe="")
            if user is self.users[2]:
                case.body = {name: value for name, value in case.body.items() if name not in PLACES[1:]}

    def _name(self) -> str:
        return f"c{self.chance.getrandbits(48):x}"

    def _values(self, run: Any) -> dict[str, list[Any]]:
        return {
            "collection": ["plans"],
            "model": ["plans"],
            "slug": [self._name()],
            "username": ["rita", "owner", "olive"],
            "run": [run["id"]],
            "against": self.ids["runs"],
            "passage": [each["passage"] for each in run["evidence"]],
            "subquery": [each["id"] for each in run["plan"]],
            "sentence": [each["id"] for each in run["answer"]["sentences"]],
            "edit": [each["id"] for each in run["edits"]],
            "steps": [self.ids["steps"]],
            "patterns": [["Is {a} cheaper than {b}?"]],
            "position": [0, 1],
            "grade": [0, 1, 2],
            "value": [1, -1],
            "version": [1],
            "price": [0],
        }

    def _field(self, name: str, value: Any, real: dict[str, list[Any]]) -> Any:
        if real.get(name) and self.chance.random() < 0.85:
            return self.chance.choice(real[name])
        if isinstance(value, dict):
            return {key: self._field(key, inner, real) for key, inner in value.items()}
        if isinstance(value, list):
            return [self._field("", inner, real) for inner in value]
        return value


def spoiled(value: Any) -> Iterator[Any]:
    """The value with one of its parts made awkward, in every way."""
    if isinstance(value, dict):
        yield value | {"a\ud800\0": "a"}
        yield from (value | {key: each} for key in value if key not in PLACES for each in spoiled(value[key]))
    elif isinstance(value, list) and value:
        yield from ([each, *value[1:]] for each in spoiled(value[0]))
    else:
        yield from AWKWARD.get(type(value), ())


def replay(accepted: dict[str, Any], statuses: dict[str, Counter[int]]) -> None:
    """Each operation's fullest accepted body again, spoiled."""
    with httpx.Client(timeout=60, trust_env=False) as http:
        for label, request in accepted.items():
            headers = {"Authorization": request.headers["Authorization"], "Content-Type": "application/json"}
            for body in map(json.dumps, spoiled(json.loads(request.body))):
                status = http.request(request.method, request.url, content=body, headers=headers).status_code
                statuses[label][status] += 1
                if status >= 500:
                    print(f"{status} {label} {body:.400}")


def fuzz(world: World, seconds: int, seed: int) -> tuple[dict[str, Counter[int]], bool]:
    """The statuses that each operation gave, and whether Schemathesis was content."""
    statuses: dict[str, Counter[int]] = defaultdict(Counter)
    accepted: dict[str, Any] = {}
    fullest: dict[str, int] = {}

    @schemathesis.hook
    def before_call(context: Any, case: Any, kwargs: Any) -> None:
        world.adapt(case)

    @schemathesis.hook
    def after_call(context: Any, case: Any, response: Any) -> None:
        label, request = case.operation.label, response.request
        statuses[label][response.status_code] += 1
        if response.status_code < 300 and case.media_type == "application/json" and isinstance(case.body, dict | list):
            fields = sum(1 for _ in spoiled(case.body))
            if (request.body or b"")[:1] in (b"{", b"[") and fullest.get(label, 0) < fields < 150:
                accepted[label], fullest[label] = request, fields

    options = f"--checks not_a_server_error --suppress-health-check all --warnings off --seed {seed} --max-redirects 0"
    options += " --continue-on-failure --phases coverage,fuzzing --generation-database none --request-timeout 60"
    arguments = ["run", f"{world.users[0].url}/api/v1/schema/", *options.split()]
    content = True
    for which, share in (("--exclude-method", 0.9), ("--include-method", 0.1)):
        try:
            command([*arguments, which, "DELETE", "--max-time", str(max(1, int(seconds * share)))])
        except SystemExit as end:
            content &= not end.code
        replay(accepted, statuses)
        accepted.clear()
    return statuses, content


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=150)
    parser.add_argument("--seed", type=int, default=1)
    options, checks = parser.parse_args(), Checks()
    pages = HTTPServer(("127.0.0.1", 0), Page)
    threading.Thread(target=pages.serve_forever, daemon=True).start()
    address = f"127.0.0.1:{pages.server_port}"
    with installation(WHETSTONE_FETCH_ALLOW="127.0.0.1", **MODELS) as site, contextlib.chdir(site.root):
        url = site.up()
        site.sign_up("olive", "rita", "owner")
        users = [site.api(name, url) for name in ("olive", "rita", "owner")]
        world = World(users, f"http://{address}/", random.Random(options.seed))
        world.furnish()
        statuses, content = fuzz(world, options.seconds, options.seed)
        paths = users[0].get("schema/", format="json")["paths"]
        log = site.log.read_text()
    every = {f"{method.upper()} {path}" for path in paths for method in paths[path]}
    total = sum(statuses.values(), Counter[int]())
    refused = sorted(label for label, seen in statuses.items() if min(seen) >= 300)
    print(f"{total.total():,} requests: {dict(sorted(total.items()))}")
    print(f"{len(statuses) - len(refused)} of {len(every)} operations were also carried out. Only refused:")
    print(*(f"  {label} {dict(statuses[label])}" for label in refused), sep="\n")
    faults = Counter(re.findall(r"^Traceback.*?\n(\S[^\n]*)", log, re.MULTILINE | re.DOTALL))
    checks.same("every operation was tried", every - statuses.keys(), set())
    checks.same("no 5xx", [label for label, seen in statuses.items() if max(seen) >= 500], [])
    checks.that("Schemathesis reports no failure", content)
    checks.that("no traceback in the log", not faults, f"{faults}\n{log[-200_000:]}" if faults else "")
    checks.exit()


if __name__ == "__main__":
    main()
