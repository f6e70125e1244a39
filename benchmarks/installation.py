"""A throwaway installation for a benchmark: the real commands on a new home, driven through the API on loopback.

with installation() as site:
    api = site.api("owner", site.up())
    api.post("collections/", {"slug": "notes"})
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import httpx
import platformdirs
import psutil
import psycopg

from whetstone.runtime import processes
from whetstone.runtime.home import Home, default_home
from whetstone.runtime.services.postgres import Postgres
from whetstone.runtime.services.valkey import Valkey
from whetstone.runtime.supervisor.port import is_healthy

T = TypeVar("T")

COMMAND = [sys.executable, "-m", "whetstone"]
# The programs and the stock models are shared with the user's own installation. Its data is never touched.
PROGRAMS = Path(os.environ.get("WHETSTONE_PROGRAMS") or default_home() / "programs")
MODELS = Path(os.environ.get("WHETSTONE_MODELS") or platformdirs.user_cache_path("whetstone") / "models")
_MARK = "BENCHMARK_INSTALLATION"  # in the environment of all that a benchmark starts


def eventually(condition: Callable[[], T | None], what: str, seconds: float = 300) -> T:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what} after {seconds} s.")
        time.sleep(0.1)
    return result


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@dataclass
class Checks:
    """Prints each check, and gives the exit status."""

    failed: int = 0

    def that(self, claim: str, holds: object, detail: object = "") -> None:
        self.failed += not holds
        print(f"{'ok  ' if holds else 'FAIL'} {claim}" + (f": {detail}" if detail != "" else ""), flush=True)

    def same(self, claim: str, actual: object, expected: object) -> None:
        self.that(claim, actual == expected, "" if actual == expected else f"{actual!r:.600} is not {expected!r:.600}")

    def exit(self) -> None:
        sys.exit(1 if self.failed else 0)


class Api:
    """One user's requests to one web process. Paths are under /api/v1/, and a refusal raises."""

    def __init__(self, url: str, token: str) -> None:
        self.url, self.token = url, token
        headers = {"Authorization": f"Bearer {token}"}
        self.http = httpx.Client(base_url=f"{url}/api/v1/", headers=headers, timeout=120, trust_env=False, verify=False)

    def call(self, method: str, path: str, body: object = None, **options: Any) -> Any:
        reply = self.http.request(method, path, json=body, **options)
        if reply.is_error:
            said = f"{method} {path}: {reply.status_code} {reply.text[:300]}"
            raise httpx.HTTPStatusError(said, request=reply.request, response=reply)
        return reply.json() if reply.content else None

    def get(self, path: str, **query: str | int) -> Any:
        return self.call("GET", path, params=query)

    def post(self, path: str, body: object = None, **options: Any) -> Any:
        return self.call("POST", path, body, **options)

    def insist(self, path: str, body: object = None, **options: Any) -> Any:
        """POST as a careful client does: again, with the same Idempotency-Key, while the site is down or busy."""
        headers, deadline = {"Idempotency-Key": str(uuid.uuid4())}, time.monotonic() + 180
        while True:
            try:
                return self.post(path, body, headers=headers, **options)
            except (httpx.TransportError, httpx.HTTPStatusError) as error:
                refused = isinstance(error, httpx.HTTPStatusError) and error.response.status_code not in (429, 503)
                if refused or time.monotonic() > deadline:
                    raise
            time.sleep(0.3)

    def every(self, path: str, **query: str | int) -> list[Any]:
        """All the pages of a list."""
        results: list[Any] = []
        while page := self.get(path, offset=len(results), limit=100, **query)["results"]:
            results += page
        return results

    def ask(self, collection: str, question: str, **fields: object) -> Any:
        return self.post("runs/", {"collection": collection, "question": question, **fields})

    def settle(self, collection: str, seconds: float = 300) -> None:
        """Wait until the collection has nothing pending."""
        eventually(lambda: not self.get(f"collections/{collection}/")["pending"], f"{collection}'s work", seconds)


@dataclass
class Installation:
    root: Path
    settings: dict[str, str]
    started: list[subprocess.Popen[bytes]] = field(default_factory=list)
    tokens: dict[str, str] = field(default_factory=dict)
    others: list["Installation"] = field(default_factory=list)
    checkout: Path | None = None  # whose code it runs, if not this one's

    @property
    def home(self) -> Home:
        return Home(self.root / "home")

    @property
    def log(self) -> Path:
        """What all the started processes have printed."""
        return self.root / "output.log"

    def machine(self, name: str) -> "Installation":
        """Another home with the same settings and users. Of the model cache it has only the stock models."""
        cache = self.root / name / "models"
        cache.mkdir(parents=True)
        cache.parent.chmod(0o711)
        for model in MODELS.glob("*"):
            if model.is_dir() and not model.name.startswith("trained"):
                (cache / model.name).symlink_to(model)
        self.others.append(
            Installation(cache.parent, self.settings | {"WHETSTONE_MODELS": str(cache)}, [], self.tokens)
        )
        return self.others[-1]

    def environment(self, **settings: str) -> dict[str, str]:
        kept = {name: value for name, value in os.environ.items() if not name.startswith(("WHETSTONE_", "OPENAI_"))}
        own = {"WHETSTONE_HOME": str(self.home.path), "WHETSTONE_PROGRAMS": str(PROGRAMS), _MARK: str(self.root)}
        if self.checkout:
            own["PYTHONPATH"] = str(self.checkout)
        return kept | own | {"WHETSTONE_MODELS": str(MODELS), "WHETSTONE_PREFETCH": "1"} | self.settings | settings

    def run(self, *arguments: str, **settings: str) -> subprocess.CompletedProcess[str]:
        """A command, to its end."""
        environment = self.environment(**settings)
        return subprocess.run(
            [*COMMAND, *arguments], cwd=self.checkout, env=environment, capture_output=True, text=True
        )

    def output(self, *arguments: str, **settings: str) -> str:
        """What a command that must succeed prints."""
        done = self.run(*arguments, **settings)
        if done.returncode:
            raise RuntimeError(f"whetstone {arguments[0]} failed: {done.stdout}{done.stderr}")
        return done.stdout.strip()

    def start(self, *arguments: str, **settings: str) -> subprocess.Popen[bytes]:
        """A command that goes on running."""
        with self.log.open("ab") as log:
            process = subprocess.Popen(
                [*COMMAND, *arguments],
                cwd=self.checkout,
                env=self.environment(**settings),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self.started.append(process)
        return process

    def up(self, command: str = "up", **settings: str) -> str:
        """Start `whetstone up`, or else `web`, and give its address once it answers."""
        port = free_port()
        process, url = self.start(command, "--port", str(port), **settings), f"http://127.0.0.1:{port}"
        eventually(lambda: process.poll() is not None or is_healthy(url), "the site", 900)
        if process.poll() is not None:
            raise RuntimeError(f"whetstone {command} has stopped: {self.log.read_text()[-2000:]}")
        return url

    def sign_up(self, *usernames: str) -> None:
        """Make many users with one command."""
        script = "from whetstone.accounts.actions import *\n"
        script += f"for name in {usernames!r}: print(create_token(ensure_user(name)))"
        self.tokens |= zip(usernames, self.output("shell", "-v", "0", "-c", script).split(), strict=True)

    def api(self, username: str, url: str) -> Api:
        if username not in self.tokens:
            self.tokens[username] = self.output("token", username)
        return Api(url, self.tokens[username])

    def sql(self, statement: str) -> list[Any]:
        url = self.settings.get("WHETSTONE_DATABASE_URL") or Postgres(self.home, PROGRAMS).url
        with psycopg.connect(url, autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else []

    def find(self, word: str = "") -> list[psutil.Process]:
        """Its own living processes that have the word in their command line, oldest first."""

        def is_ours(process: psutil.Process) -> bool:
            line = " ".join(process.cmdline())
            is_service = f"{self.home.path}/" in line or f"postgres: {self.home.tag}:" in line
            return word in line and (is_service or process.environ().get(_MARK) == str(self.root))

        return processes.find(is_ours)

    def stop(self) -> None:
        for other in self.others:
            other.stop()
        for process in self.started:
            process.terminate()
        for process in self.started:
            with suppress(subprocess.TimeoutExpired):
                process.wait(60)
        processes.kill(self.find())
        self.started.clear()


@contextmanager
def installation(*, external: bool = False, **settings: str) -> Iterator[Installation]:
    """With `external`, its database and broker run outside it, and its database user is no superuser."""
    with ExitStack() as stack:
        # Not under $TMPDIR, which `nobody` may be unable to enter.
        site = Installation(Path(tempfile.mkdtemp(prefix="whetstone-benchmark-", dir="/tmp")), settings)
        site.root.chmod(0o711)
        stack.callback(shutil.rmtree, site.root)
        if external:
            elsewhere = Home(site.root / "services")
            postgres, valkey = Postgres(elsewhere, PROGRAMS), Valkey(elsewhere, PROGRAMS)
            for service in (postgres, valkey):
                stack.enter_context(service.in_use())
            with psycopg.connect(postgres.url, autocommit=True) as connection:
                connection.execute("CREATE ROLE site LOGIN")
                connection.execute("CREATE DATABASE site OWNER site")
            with psycopg.connect(postgres.url_of("site")) as connection:
                connection.execute("CREATE EXTENSION vector")
            database = postgres.url_of("site").replace("//whetstone@", "//site@")
            settings |= {"WHETSTONE_DATABASE_URL": database, "WHETSTONE_BROKER_URL": valkey.url}
        stack.callback(site.stop)
        try:
            yield site
        except Exception:
            for log in site.root.rglob("output.log"):
                print(f"{log}:\n{log.read_text()[-2500:]}", file=sys.stderr)
            raise
