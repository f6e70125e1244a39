"""Schemathesis on every operation of the OpenAPI schema: no request may get a 5xx, or leave a traceback in the log.

    python -m benchmarks.fuzzing [--seconds 120] [--seed 1] [--probe TEXT]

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
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import httpx
import schemathesis
from schemathesis.cli import schemathesis as command

from benchmarks.installation import Api, Checks, installation

PLANS = {"Basic": 9, "Team": 30, "Solo": 4, "Grand": 900, "Duo": 12, "Firm": 75}
COMPARED = ("Team", "Solo", "Grand", "Duo")  # with Basic, each for a template
# Fixed, so that text in another language downloads nothing.
MODELS = {
    "WHETSTONE_ENCODER": "sentence-transformers/all-MiniLM-L6-v2",
    "WHETSTONE_RERANKER": "cross-encoder/ms-marco-MiniLM-L6-v2",
}
HERE = "collections/plans/"
# So little feedback trains nothing, so a release is made by hand.
RELEASE = """
from django.db import transaction
from feedback.releases.actions import publish
from feedback.schemas.release_config import ReleaseConfig
from feedback.schemas.training_report import Report
from search.models import Index
with transaction.atomic():
    index = Index.objects.get(collection__slug="plans", state="live")
    publish(index, None, ReleaseConfig(nudge=0.1), Report("warmed_up"))
"""
# What Schemathesis seldom makes, or cannot: it has no lone surrogates.
AWKWARD: dict[type, list[Any]] = {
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


class Sent(NamedTuple):
    """A request that was accepted."""

    method: str
    url: str
    authorization: str
    body: Any


def shape(method: str, path: str) -> str:
    """The same for an operation of the schema and for a request to it."""
    return method + re.sub(r"/(?:plans|\{\w+\}|\d+|[0-9a-f-]{36})(?=/|$)", "/*", path)


@dataclass
class World:
    users: list[Api]  # the owner, a reader and an operator
    spares: dict[str, Api]  # whose accounts may be erased
    page: str
    chance: random.Random
    runs: list[Any] = field(default_factory=list)
    ids: dict[str, list[Any]] = field(default_factory=dict)  # by the word before them in a path
    examples: dict[str, Sent] = field(default_factory=dict)  # by shape

    def furnish(self) -> None:
        owner, reader, operator = self.users
        for user in self.users:
            user.http.event_hooks["response"].append(self._note)
        owner.post("collections/", {"slug": "plans"})
        texts = {name: f"{name} suits many people. {name} has a price of {PLANS[name]} euros." for name in PLANS}
        owner.post(f"{HERE}documents/", [{"source": name, "title": name, "text": texts[name]} for name in texts])
        owner.post(f"{HERE}documents/", files={"file": ("broken.pdf", b"%PDF-")})
        owner.post(f"{HERE}sources/", {"location": self.page})
        for name in ("rita", "owner"):
            owner.post(f"{HERE}members/", {"username": name, "role": "reader"})
        operator.post("groups/", {"name": "sales", "members": ["rita"]})
        owner.post(f"{HERE}groups/", {"group": "sales", "role": "reader"})
        owner.post(f"{HERE}restrictions/", {"source": "Firm", "users": ["rita"], "groups": ["sales"]})
        owner.settle("plans")
        templates = [self._template(name) for name in COMPARED]
        answer = {"question": "Which plan is cheapest?", "text": "Solo.", "sources": [{"source": "Solo", "quote": "4"}]}
        written = owner.post(f"{HERE}pinned/", answer | {"wordings": ["Cheapest plan"], "inherits": ["Firm"]})
        owner.call("PATCH", f"{HERE}pinned/{written['id']}/", answer | {"state": "in_force"})
        owner.post(f"{HERE}pinned/import/", [written])
        chat = {"model": "plans", "messages": [{"role": "user", "content": text} for text in ("Solo?", "Its price?")]}
        reader.post(f"{reader.url}/v1/chat/completions", chat | {"verbosity": "low", "whetstone": {"depth": "fast"}})
        owner.call("PATCH", HERE, {"description": "Prices", "public": False, "methods": {"retriever": "hybrid"}})
        for tool, arguments in {  # MCP is in no schema, so it gets only the awkward values
            "ask": {"collection": "plans", "question": "Solo?", "sources": ["Solo"], "after": "2020-01-01"},
            "search": {"collection": "plans", "query": "Solo", "limit": 2},
            "give_feedback": {"run": self.runs[0]["id"], "edits": [{"op": "add_subquery", "text": "Duo"}]},
        }.items():
            call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
            owner.post(f"{owner.url}/mcp", call)
            self.examples[tool] = self.examples.pop("POST/mcp")
        owner.post(f"{HERE}trainings/", {})
        owner.settle("plans")
        self.ids = {
            "templates": templates,
            "reports": [report["id"] for report in operator.every("store/reports/")],
            "feedback": [event["id"] for event in owner.every("feedback/")],
            "collections": ["plans"],
            "models": ["plans"],
            "members": ["owner"],
            "groups": ["sales"],
            "releases": [0, 1],
        }
        for kind in ("documents", "jobs", "sources", "pinned", "restrictions"):
            self.ids[kind] = [row["id"] for row in owner.every(f"{HERE}{kind}/")]
        for user in self.users:
            user.http.event_hooks["response"].clear()

    def _template(self, plan: str) -> int:
        """From a corrected answer; published, used, reviewed and reported."""
        owner, reader, _operator = self.users
        first = owner.ask("plans", f"Is Basic cheaper than {plan}?", depth="fast")
        edits = [
            {"op": "rewrite_subquery", "subquery": "q1", "text": "Basic price"},
            {"op": "add_subquery", "text": f"{plan} price"},
            {"op": "label", "passage": first["evidence"][0]["passage"], "grade": 2},
        ]
        child = owner.post(f"runs/{first['id']}/edits/", {"edits": edits})
        self.runs += [first, child, reader.ask("plans", f"Is Firm cheaper than {plan}?", depth="fast")]
        owner.post(f"{HERE}pinned/", {"run": child["id"]})
        draft = owner.get(f"runs/{child['id']}/draft/") | {"title": plan, "tags": ["money"]}
        made: int = owner.post(f"runs/{child['id']}/draft/", draft)["id"]
        owner.call("PUT", f"templates/{owner.post('templates/', draft)['id']}/", draft | {"title": "Imported"})
        owner.call("PUT", f"templates/{made}/publication/", {"visibility": "everyone", "price": 0, "version": 1})
        reader.post(f"runs/{self.runs[-1]['id']}/templates/{made}/")
        reader.call("PUT", f"templates/{made}/reviews/", {"stars": 2, "text": "It is slow."})
        reader.post(f"templates/{made}/reports/", {"reason": "It is wrong."})
        return made

    def _note(self, reply: httpx.Response) -> None:
        request = reply.request
        if reply.is_success and request.headers.get("Content-Type") == "application/json":
            sent = Sent(request.method, str(request.url), request.headers["Authorization"], json.loads(request.content))
            self.examples[shape(request.method, request.url.path)] = sent

    def adapt(self, case: Any) -> None:
        example, run = self.examples.get(shape(case.method, case.path)), self.chance.choice(self.runs)
        real, for_operators = self._values(run), re.search("/store/|/hidden/|/v1/groups/", case.path)
        user = self.chance.choices(self.users, (12 if case.method == "DELETE" else 5, 2, 30 if for_operators else 1))[0]
        if "/account/" in case.path and case.method != "GET":
            name, user = self.chance.choice(list(self.spares.items()))
            real["username"] = [name]
        case.headers = {**(case.headers or {}), "Authorization": f"Bearer {user.token}"}
        for word, name in re.findall(r"([\w-]+)/\{(\w+)\}", case.path):
            if self.chance.random() < 0.9:
                known = run["id"] if word == "runs" else self.chance.choice(self.ids.get(word) or range(1, 20))
                case.path_parameters = {**(case.path_parameters or {}), name: known}
        if case.method == "DELETE" and case.path.endswith("/collections/{slug}/"):
            case.path_parameters = {"slug": self.users[0].post("collections/", {"slug": self._name()})["slug"]}
        case.query = case.query and self._field("", dict(case.query), real)
        if case.media_type == "application/json":
            case.body = self._field("", case.body, real)
        if isinstance(case.body, dict):
            if example and isinstance(example.body, dict) and self.chance.random() < 0.4:  # one odd field at a time
                case.body = example.body | dict(self.chance.sample(list(case.body.items()), min(1, len(case.body))))
            # Nothing is fetched from, or read on, a place that the fuzzer names.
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
            "against": [earlier["id"] for earlier in self.runs],
            "passage": [item["passage"] for item in run["evidence"]],
            "subquery": [step["id"] for step in run["plan"]],
            "sentence": [sentence["id"] for sentence in run["answer"]["sentences"]],
            "edit": [edit["id"] for edit in run["edits"]],
            "group": ["sales"],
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
        yield from (value | {key: variant} for key in value if key not in PLACES for variant in spoiled(value[key]))
    elif isinstance(value, list) and value:
        yield from ([variant, *value[1:]] for variant in spoiled(value[0]))
    else:
        yield from AWKWARD.get(type(value), ())


def replay(accepted: Iterable[Sent]) -> Counter[int]:
    statuses = Counter[int]()
    with httpx.Client(timeout=60, trust_env=False) as http:
        for sent in accepted:
            headers = {"Authorization": sent.authorization, "Content-Type": "application/json"}
            for body in map(json.dumps, spoiled(sent.body)):
                status = http.request(sent.method, sent.url, content=body, headers=headers).status_code
                statuses[status] += 1
                if status >= 500:
                    print(f"{status} {sent.method} {sent.url} {body:.400}")
    return statuses


def fuzz(
    world: World, seconds: int, seed: int, probe: str, checks: Checks
) -> tuple[dict[str, Counter[int]], Counter[int]]:
    """The statuses that each operation gave Schemathesis, and those of the requests with awkward values."""
    statuses: dict[str, Counter[int]] = defaultdict(Counter)
    accepted: dict[str, Sent] = {}  # each operation's fullest

    def size(body: Any) -> int:
        return sum(1 for _ in spoiled(body))

    @schemathesis.hook
    def before_call(context: Any, case: Any, kwargs: Any) -> None:
        world.adapt(case)

    @schemathesis.hook
    def after_call(context: Any, case: Any, response: Any) -> None:
        label, request = case.operation.label, response.request
        statuses[label][response.status_code] += 1
        if response.status_code < 300 and (request.body or b"")[:1] in (b"{", b"["):
            sent = Sent(request.method, request.url, request.headers["Authorization"], json.loads(request.body))
            if size(sent.body) < 100:
                accepted[label] = max(accepted.get(label, sent), sent, key=lambda request: size(request.body))

    def run(which: str, share: float) -> None:
        options = f"--checks not_a_server_error --suppress-health-check all --warnings off --seed {seed}"
        options += " --continue-on-failure --generation-database none --request-timeout 60"
        options += f" --max-redirects 0 --{which}-method DELETE"
        if probe:
            options += f" --phases fuzzing --max-examples 1 --exclude-path-regex ^(?!.*{re.escape(probe)})"
        else:
            options += f" --phases coverage,fuzzing --max-time {max(1, int(seconds * share))}"
        try:
            command(["run", f"{world.users[0].url}/api/v1/schema/", *options.split()])
        except SystemExit as end:
            checks.that("Schemathesis reports no failure", not end.code)

    Path("schemathesis.toml").write_text("[phases.coverage]\nunexpected-methods = []\n")  # DRF answers those by itself
    replayed = replay(world.examples.values())
    run("exclude", 0.85)
    replayed += replay(accepted.values())
    run("include", 0.15)
    return statuses, replayed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=120)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--probe", default="", metavar="TEXT", help="try only paths that hold it, once each")
    options, checks = parser.parse_args(), Checks()
    pages = HTTPServer(("127.0.0.1", 0), Page)
    threading.Thread(target=pages.serve_forever, daemon=True).start()
    address = f"127.0.0.1:{pages.server_port}"
    with installation(external=False, WHETSTONE_FETCH_ALLOW="127.0.0.1", **MODELS) as site, contextlib.chdir(site.root):
        url = site.up()
        spares = [f"spare{number}" for number in range(12)]
        site.sign_up("olive", "rita", "owner", *spares)
        users = [site.api(name, url) for name in ("olive", "rita", "owner")]
        world = World(
            users, {name: site.api(name, url) for name in spares}, f"http://{address}/", random.Random(options.seed)
        )
        world.furnish()
        site.output("shell", "-v", "0", "-c", RELEASE)
        statuses, replayed = fuzz(world, options.seconds, options.seed, options.probe, checks)
        paths = users[0].get("schema/", format="json")["paths"]
        log = site.log.read_text()
    every = {f"{method.upper()} {path}" for path in paths if options.probe in path for method in paths[path]}
    total = sum(statuses.values(), Counter[int]())
    refused = sorted(label for label, seen in statuses.items() if min(seen) >= 300)
    for kind, counts in (("from Schemathesis", total), ("with awkward values", replayed)):
        print(f"{counts.total():,} requests {kind}: {dict(sorted(counts.items()))}")
    print(f"{len(statuses) - len(refused)} of {len(every)} operations were also carried out. Only refused:")
    print(*(f"  {label} {dict(statuses[label])}" for label in refused), sep="\n")
    faults = Counter(re.findall(r"^Traceback.*?\n(\S[^\n]*)", log, re.MULTILINE | re.DOTALL))
    checks.same("every operation was tried", every - statuses.keys(), set())
    checks.same("no 5xx", [label for label, seen in statuses.items() if max(seen) >= 500], [])
    checks.that("no 5xx for awkward values", max(replayed) < 500)
    checks.that("no traceback in the log", not faults, f"{faults}\n{log[-200_000:]}" if faults else "")
    checks.exit()


if __name__ == "__main__":
    main()
