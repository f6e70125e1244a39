"""The life of an embedded service.

A service is a daemon that belongs to no one command. Each command that uses it holds a shared lock, and one that
leaves and finds no other holder stops it. Joining, leaving and restarting take turns under a second lock.
"""

import os
import signal
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

from search.messages import Problem
from whetstone.runtime import locks, processes
from whetstone.runtime.home import Home
from whetstone.runtime.services import account, programs

START_SECONDS = 300  # Room for crash recovery.
LISTEN_SECONDS = 30
STOP_SECONDS = 30
LOG_BYTES = 5_000_000


class Service(ABC):
    name: str
    program: str
    stop_signal: signal.Signals
    environment: tuple[tuple[str, str], ...] = ()  # further variables

    def __init__(self, home: Home, programs_folder: Path) -> None:
        self.home = home
        self.programs = programs_folder
        self.data = home.path / self.name.lower()
        self.log = home.logs / f"{self.name.lower()}.log"
        self._control_lock = home.run / f"{self.name.lower()}-control.lock"
        self._users_lock = home.run / f"{self.name.lower()}-users.lock"
        self._server: psutil.Process | None = None
        self._child: subprocess.Popen[bytes] | None = None

    @property
    @abstractmethod
    def url(self) -> str: ...

    @property
    @abstractmethod
    def socket(self) -> Path: ...

    @property
    def mark(self) -> Path:
        """The one of its arguments by which the process is recognised later."""
        return self.data

    @abstractmethod
    def arguments(self) -> list[str]: ...

    def install(self) -> None:
        programs.install(self.programs)

    @abstractmethod
    def prepare(self) -> None:
        """Make the data folder ready. No process of this service is alive at this point."""

    @abstractmethod
    def answers(self) -> bool: ...

    def is_helper(self, command_line: list[str]) -> bool:
        """Whether this is a process that the server forked and renamed."""
        return False

    @contextmanager
    def in_use(self) -> Iterator[None]:
        self.home.create()
        account.grant_passage(self.home.path, "WHETSTONE_HOME")
        membership = ExitStack()
        try:
            with locks.exclusive(self._control_lock):
                membership.enter_context(locks.shared(self._users_lock))
                self._ensure_running()
            yield
        finally:
            with locks.exclusive(self._control_lock):
                membership.close()
                if not locks.is_held(self._users_lock):
                    self._stop()

    def stop_if_unused(self) -> None:
        """Stop a server that a killed command left behind, unless another command has since joined it."""
        with locks.exclusive(self._control_lock):
            if not locks.is_held(self._users_lock):
                self._stop()

    def is_running(self) -> bool:
        return self._server is not None and processes.is_alive(self._server)

    def restart(self) -> None:
        """Bring a dead server back, unless another user already has."""
        with locks.exclusive(self._control_lock):
            self._ensure_running()

    def _ensure_running(self) -> None:
        # A server that is found may still be starting, or stopping for a command that was killed meanwhile.
        self._server = self._find_server()
        if not self._wait_until_ready():
            self._start()
            if not self._wait_until_ready():
                raise self.failure()

    def _start(self) -> None:
        self._clear_remains()
        self.install()
        account.make_private_folder(self.home.sockets)
        if self.log.exists() and self.log.stat().st_size > LOG_BYTES:
            self.log.replace(self.log.with_suffix(".log.1"))
        self.prepare()
        self._child = self.spawn(self.program, self.arguments(), detach=True)
        self._server = psutil.Process(self._child.pid)

    def spawn(self, program: str, arguments: list[str], *, detach: bool = False) -> subprocess.Popen[bytes]:
        command = [str(programs.executable(self.programs, program)), *arguments]
        options = account.process_options()
        options["env"] |= dict(self.environment)
        try:
            with self.log.open("ab") as log:
                return subprocess.Popen(command, stdout=log, stderr=log, start_new_session=detach, **options)
        except OSError as error:
            raise Problem(
                "Cannot run %(program)s (%(cause)s). Delete %(folder)s to install it again, "
                "or set WHETSTONE_PROGRAMS to a folder from which programs may run.",
                program=program,
                cause=error.strerror or str(error),
                folder=str(self.programs),
            ) from error

    def failure(self) -> Problem:
        lines = self.log.read_text(errors="replace").strip().splitlines()[-10:] if self.log.exists() else []
        errors = [line for line in lines if any(word in line for word in ("FATAL", "PANIC", "error"))]
        return Problem(
            "%(name)s did not start (%(cause)s). See %(log)s.",
            name=self.name,
            cause=(errors or lines or ["it logged nothing"])[-1].strip(),
            log=str(self.log),
        )

    def _wait_until_ready(self) -> bool:
        deadline = time.monotonic() + START_SECONDS
        while self.is_running():
            if self.answers():
                return True
            if time.monotonic() > deadline or self._has_lost_its_socket():
                break
            time.sleep(0.03)
        return False

    def _has_lost_its_socket(self) -> bool:
        """A server whose socket was deleted, as by a cleaner of /tmp, will never answer."""
        age = time.time() - self._server.create_time() if self._server else 0
        return age > LISTEN_SECONDS and not self.socket.exists()

    def _stop(self) -> None:
        if server := self._find_server():
            processes.send([server], self.stop_signal)
            processes.wait_until_gone([server], STOP_SECONDS)
        self._clear_remains()

    def _clear_remains(self) -> None:
        processes.kill(self._find(helpers=True))
        if self._child:
            self._child.poll()

    def _find_server(self) -> psutil.Process | None:
        return next(iter(self._find(helpers=False)), None)

    def _find(self, *, helpers: bool) -> list[psutil.Process]:
        user, _ = account.ids()

        def matches(process: psutil.Process) -> bool:
            line = process.cmdline() if process.uids().real == user else []
            if not line:
                return False
            is_server = line[0].endswith(f"{os.sep}{self.program}") and str(self.mark) in line
            return is_server or (helpers and self.is_helper(line))

        return processes.find(matches)
