"""Install llama.cpp and a model, and connect it. One process does so at a time, and any other can see how far it is."""

import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from django.conf import settings
from pydantic import TypeAdapter

from search.inference.chat.server import check
from search.messages import Message, Problem
from search.messages import gettext_noop as _
from search.runs import language_model
from whetstone.llama import serving
from whetstone.llama.files import ModelFile, stored_path
from whetstone.runtime import locks
from whetstone.runtime.home import Home
from whetstone.runtime.services import account
from whetstone.runtime.supervisor import commands

Step = Literal["starting", "program", "model", "test", "done", "failed"]

_STARTING_SECONDS = 60
_INTERRUPTED = Message(_("The installation was interrupted. Start it again."))


@dataclass(frozen=True)
class Status:
    step: Step
    percent: int = 0  # of the model's download
    problem: Message | None = None

    @property
    def is_under_way(self) -> bool:
        return self.step not in ("done", "failed")


_installing = threading.Event()  # in this process
_STATUS = TypeAdapter(Status)


def install(file: ModelFile, watch: Callable[[Status], None]) -> None:
    """What was connected stays, unless the new model answers. Raises Problem."""
    llama = serving.service()
    with _one_at_a_time(watch) as report:
        _installing.set()
        report(Status("program"))
        llama.install()
        account.make_private_folder(llama.data)
        report(Status("model"))
        file.fetch(llama.data, lambda done: report(Status("model", min(100, 100 * done // max(1, file.size)))))
        report(Status("test"))
        try:
            check(server := language_model.embedded(file.name))
            language_model.connect(server)
        finally:
            _remove_unused()
        report(Status("done"))


def start_unless_replaced(name: str, **_signal: object) -> None:
    """There is one server, so a question must not take it back while a new model is tried."""
    if (now := status()) and now.step == "test" and not _installing.is_set():
        raise Problem(_("The embedded model is being replaced."))
    serving.start(name)


def free_unless_under_way(**_signal: object) -> None:
    """When another model is connected, or none. An installation does so itself, at its end."""
    if not locks.is_held(_lock_file()):
        _remove_unused()


def _remove_unused() -> None:
    """The files of all models but the connected one, and a server that runs one of them."""
    llama, name = serving.service(), serving.connected_name()
    used = stored_path(llama.data, name) if name else None
    if llama.running_model() not in (None, used):
        llama.stop()
    for path in set(llama.data.glob("*.gguf")) - {used}:
        path.unlink()


def require_changeable() -> None:
    if language_model.from_environment():
        raise Problem(_("The environment sets the language model, so it cannot be changed here."))


def begin(name: str) -> None:
    """In a process of its own, which outlives the request."""
    _write(Status("starting"))
    with (_home().logs / "model.log").open("wb") as log:
        subprocess.Popen(commands.model(name), stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)


def status() -> Status | None:
    """Of the latest installation."""
    try:
        latest, age = _STATUS.validate_json(_status_file().read_bytes()), time.time() - _status_file().stat().st_mtime
    except FileNotFoundError:
        return None
    is_alive = age < _STARTING_SECONDS if latest.step == "starting" else locks.is_held(_lock_file())
    return Status("failed", problem=_INTERRUPTED) if latest.is_under_way and not is_alive else latest


def forget_status() -> None:
    _status_file().unlink(missing_ok=True)


@contextmanager
def _one_at_a_time(watch: Callable[[Status], None]) -> Iterator[Callable[[Status], None]]:
    told: list[Status] = []

    def report(now: Status) -> None:
        if [now] != told[-1:]:
            told.append(now)
            _write(now)
            watch(now)

    with ExitStack() as stack:
        try:
            stack.enter_context(locks.exclusive(_lock_file(), wait=False))
        except BlockingIOError:
            raise Problem(_("Another model is being installed. Wait until that is done.")) from None
        try:
            yield report
        except Problem as problem:
            _write(Status("failed", problem=problem.message))
            raise


def _write(now: Status) -> None:
    draft = _status_file().with_suffix(".new")
    draft.write_bytes(_STATUS.dump_json(now))
    draft.replace(_status_file())


def _home() -> Home:
    return Home(settings.WHETSTONE_HOME)


def _status_file() -> Path:
    return _home().run / "model-installation.json"


def _lock_file() -> Path:
    return _home().run / "model-installation.lock"
