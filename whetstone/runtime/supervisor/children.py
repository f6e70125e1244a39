"""The processes that `up` starts and owns."""

import os
import signal
import subprocess
import threading
from contextlib import suppress
from dataclasses import dataclass, field

import psutil

from whetstone.runtime import processes
from whetstone.runtime.home import Home
from whetstone.runtime.supervisor import watchdog

# Each child and all that it starts carry this variable, by which they are found once their parent is gone.
MARK = "WHETSTONE_SUPERVISED"
GRACE_SECONDS = 4


@dataclass
class Child:
    name: str
    command: list[str]
    home: Home
    stop_signal: signal.Signals = signal.SIGTERM
    stdout: int | None = None
    address: str = ""  # at which it must go on answering
    process: subprocess.Popen[bytes] | None = field(default=None, init=False)

    def start(self) -> None:
        # In a group of its own, so that Ctrl-C reaches only the supervisor, which stops things in order. Not in a
        # session of its own: Linux may share the processors equally between sessions, however nice the worker is.
        self.process = subprocess.Popen(
            self.command,
            env={**os.environ, MARK: f"{self.home.tag}/{self.name}"},
            stdin=subprocess.DEVNULL,
            stdout=self.stdout,
            process_group=0,
        )
        if self.address:
            threading.Thread(target=watchdog.guard, args=[self.process.pid, self.address], daemon=True).start()

    def is_running(self) -> bool:
        return self.process is not None and self.process.poll() is None

    def restart(self) -> None:
        processes.kill(_marked_processes(f"{self.home.tag}/{self.name}"))
        self.start()


def stop(children: list[Child], home: Home) -> None:
    """Ask each to stop, then end whatever is left. Work that is cut short is taken up again at the next start."""
    running = [(child.process, child.stop_signal) for child in children if child.process and child.is_running()]
    try:
        handles = [psutil.Process(process.pid) for process, _ in running]
        for process, number in running:
            process.send_signal(number)
        processes.wait_until_gone(handles, GRACE_SECONDS)
    finally:
        for process, _ in running:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        end_orphans(home)


def end_orphans(home: Home) -> None:
    """End what this home's supervisor started. Call it only while holding the home's claim."""
    # One may fork between being listed and being killed.
    for _ in range(3):
        if not (orphans := _marked_processes(f"{home.tag}/")):
            return
        processes.kill(orphans)


def _marked_processes(prefix: str) -> list[psutil.Process]:
    return processes.find(
        lambda process: process.uids().real == os.getuid() and process.environ().get(MARK, "").startswith(prefix)
    )
