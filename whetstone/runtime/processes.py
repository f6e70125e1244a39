"""Finding and ending processes by what they are. A remembered id may since have passed to a stranger."""

import signal
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

import psutil


def find(matches: Callable[[psutil.Process], bool]) -> list[psutil.Process]:
    """The living processes that match, oldest first."""
    processes = []
    for pid in psutil.pids():
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            if matches(process) and is_alive(process):
                processes.append((process.create_time(), pid, process))
    return [process for *_, process in sorted(processes)]


def is_alive(process: psutil.Process) -> bool:
    """A zombie counts as dead, since in a container nothing may ever reap it, but only once its threads have ended.

    Linux reports a zombie as soon as the main thread ends. Ports, files and locks are held until the last one does.
    """
    try:
        return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
    except psutil.NoSuchProcess:
        return False


def send(processes: Iterable[psutil.Process], number: int) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def wait_until_gone(processes: list[psutil.Process], seconds: float) -> None:
    """Return when all have ended, or when the time is up."""
    deadline = time.monotonic() + seconds
    while any(is_alive(process) for process in processes) and time.monotonic() < deadline:
        time.sleep(0.02)


def kill(processes: list[psutil.Process]) -> None:
    send(processes, signal.SIGKILL)
    wait_until_gone(processes, 10)
