"""Parses each file in a process of its own, so that a hang, a crash or a memory blow-up fails only that file."""

import datetime
import json
import os
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from search.core.blocks import Block, Parsed
from search.messages import Message, Problem
from search.messages import gettext_noop as _
from search.parsers import limits
from search.parsers.formats import check_file

# -P keeps the working directory, which may be a folder of documents, off the import path.
COMMAND = [sys.executable, "-P", "-m", "search.parsers.child"]
OUT_OF_MEMORY = 3  # the child's exit status


@dataclass(frozen=True)
class Member:
    """A file that was inside another."""

    path: str  # from its outermost container down
    filename: str  # which tells its format, and may be its title
    size: int = 0
    problem: Problem | None = None  # why it could not be unpacked


def parse_file(name: str, data: bytes, charset: str = "") -> Parsed:
    """The file's blocks, never none. Raises `Problem` for whatever goes wrong with the file."""
    reply = _run_child(name, data, charset)
    date = datetime.date.fromisoformat(reply["date"]) if reply["date"] else None
    unread = tuple(Message(**message) for message in reply["unread"])
    return Parsed([Block(*fields) for fields in reply["blocks"]], reply["title"], date, unread)


def unpack_file(name: str, data: bytes, spool: IO[bytes]) -> tuple[list[Member], list[Message]]:
    """The files in an archive or a mail, and what was left out. `spool` gets their bytes, one after another."""
    reply = _run_child(name, data, spool=spool)
    spool.seek(0)
    members = [
        Member(path, filename, size, problem and _problem(problem))
        for path, filename, size, problem in reply["members"]
    ]
    return members, [Message(**message) for message in reply["unread"]]


def _run_child(name: str, data: bytes, charset: str = "", spool: IO[bytes] | None = None) -> dict[str, Any]:
    suffix, descriptors = check_file(name, data), [spool.fileno()] if spool else []
    arguments = [f"file{suffix}", charset, os.getpid(), limits.MAX_MEMORY_BYTES, limits.MAX_SECONDS, *descriptors]
    try:
        child = subprocess.run(
            [*COMMAND, *map(str, arguments)],
            input=data,
            stdout=subprocess.PIPE,
            timeout=limits.MAX_SECONDS * (limits.MAX_SCANS + 1),
            env=_environment(),
            pass_fds=descriptors,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise limits.too_slow() from None
    if child.returncode == -signal.SIGALRM:  # the child's own timer, which text recognition starts again for each page
        raise limits.too_slow()
    if child.returncode == OUT_OF_MEMORY:
        raise limits.out_of_memory()
    if child.returncode != 0:
        raise Problem(
            _("The parser crashed on this file (status %(status)s). It may be damaged or too complex: save it again."),
            status=child.returncode,
        )
    reply: dict[str, Any] = json.loads(child.stdout)
    if "problem" in reply:
        raise _problem(reply["problem"])
    return reply


def _problem(message: dict[str, Any]) -> Problem:
    return Problem(message["template"], **message["values"])


def _environment() -> dict[str, str]:
    """What Python needs to start and find this package, and none of the server's secrets."""
    environment = {
        key: value for key, value in os.environ.items() if key.startswith(("PYTHON", "LD_", "DYLD_", "HOME"))
    }
    paths = [os.environ.get("PYTHONPATH"), str(Path(__file__).resolve().parents[2])]
    return environment | {"PYTHONPATH": os.pathsep.join(filter(None, paths)), "OPENBLAS_NUM_THREADS": "1"}
