"""Kill a web process that has stopped answering, so that whatever supervises it starts another.

It watches from outside, since a process that is stopped, or stuck with the interpreter's lock, can do nothing itself.
As a script it takes PID ADDRESS.
"""

import http.client
import sys
import time
from contextlib import closing, suppress
from urllib.parse import urlsplit

import psutil

from whetstone.runtime import processes
from whetstone.runtime.console import say

PROBE_SECONDS = 5  # between two probes
PATIENCE_SECONDS = 15  # for one reply
# Probes are counted, not seconds, so that a machine that was suspended wakes with nothing held against the server.
MOST_MISSES = 3


def probe(address: str) -> None:
    """Any reply will do, whatever its status, and this one needs no database. Raises OSError or HTTPException."""
    with closing(http.client.HTTPConnection(urlsplit(address).netloc, timeout=PATIENCE_SECONDS)) as connection:
        connection.request("GET", "/healthz/live")
        connection.getresponse()


def guard(pid: int, address: str) -> None:
    """Returns when the process has ended."""
    with suppress(psutil.NoSuchProcess):
        server, listened, misses = psutil.Process(pid), False, 0
        while processes.is_alive(server):
            try:
                probe(address)
                listened, misses = True, 0
            except ConnectionRefusedError:
                if listened:  # until then it is starting, which takes as long as its models do
                    misses += 1
            except (OSError, http.client.HTTPException):
                misses += 1
            if misses >= MOST_MISSES:
                say("The web server has stopped answering. Ending it.")
                processes.kill([server])
            time.sleep(PROBE_SECONDS)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        guard(int(sys.argv[1]), sys.argv[2])
