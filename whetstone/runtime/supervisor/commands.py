"""The command lines of the processes that `up` runs."""

import sys

# -P keeps the current folder off the import path, where a stray `search.py` would shadow ours.
PYTHON = [sys.executable, "-P"]
# Celery warns against root because of pickled messages, which this app does not accept.
CELERY = [
    *PYTHON,
    "-W",
    "ignore:You're running the worker with superuser",
    "-m",
    "celery",
    "--quiet",
    "-A",
    "whetstone",
]


def prepare() -> list[str]:
    return [*PYTHON, "-m", "whetstone", "prepare"]


def web(host: str, port: int, processes: int = 1) -> list[str]:
    return [
        *PYTHON,
        *("-m", "uvicorn", "whetstone.asgi:application", "--host", host, "--port", str(port)),
        *("--workers", str(processes), "--timeout-worker-healthcheck", "45"),  # to load a model can take that long
        *("--lifespan", "off", "--ws", "none", "--log-level", "warning", "--no-access-log", "--no-server-header"),
        # An open event stream would otherwise hold up a shutdown for ever.
        *("--timeout-graceful-shutdown", "2"),
    ]


def worker() -> list[str]:
    """Niced, so that indexing leaves the processors to searches."""
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel", "WARNING"]
    return ["nice", "-n", "10", *CELERY, "--skip-checks", "worker", *quiet]


def scheduler() -> list[str]:
    return [*CELERY, "--skip-checks", "beat", "--loglevel", "WARNING"]


def generator() -> list[str]:
    return [*PYTHON, "-m", "whetstone", "generator"]


def model(name: str) -> list[str]:
    return [*PYTHON, "-m", "whetstone", "model", "--yes", "--", name]


def watchdog(pid: int, address: str) -> list[str]:
    return [*PYTHON, "-m", "whetstone.runtime.supervisor.watchdog", str(pid), address]
