"""The process that `sandbox` starts: a file on standard input, its blocks as JSON on standard output.

Given a spool file's descriptor, it unpacks the file there and lists the members instead.
"""

import contextlib
import json
import logging
import os
import resource
import signal
import sys
import threading
import time
import warnings
from typing import Any

from search.messages import Problem
from search.parsers import formats, limits
from search.parsers.sandbox import OUT_OF_MEMORY


def watch(parent: int, memory: int) -> None:
    """End this process once its parent is gone, or it is over its memory where the kernel does not enforce that."""
    while os.getppid() == parent:
        if sys.platform == "darwin" and resource.getrusage(resource.RUSAGE_SELF).ru_maxrss > memory:
            os._exit(OUT_OF_MEMORY)
        time.sleep(0.2)
    os._exit(1)


def reply(name: str, data: bytes, charset: str, spool: int | None) -> dict[str, Any]:
    try:
        return _parse(name, data, charset) if spool is None else _unpack(name, data, spool)
    except Problem as problem:
        return {"problem": problem.message.to_json()}


def _unpack(name: str, data: bytes, descriptor: int) -> dict[str, Any]:
    from search.parsers.containers import Unpacker

    with os.fdopen(descriptor, "wb") as spool:
        unpacker = Unpacker(spool)
        unpacker.unpack(name, data)
    return {
        "members": [
            (member.path, member.filename, member.size, member.problem and member.problem.message.to_json())
            for member in unpacker.members
        ],
        "unread": [message.to_json() for message in unpacker.unread],
    }


def _parse(name: str, data: bytes, charset: str) -> dict[str, Any]:
    parsed = formats.parse(name, data, charset)
    return {
        "title": parsed.title,
        "date": parsed.date and parsed.date.isoformat(),
        "blocks": [(block.kind, block.text, block.level, block.page) for block in parsed.blocks],
        "unread": [message.to_json() for message in parsed.unread],
    }


def main(
    name: str, charset: str, parent: int, memory: int, seconds: int = limits.MAX_SECONDS, spool: int | None = None
) -> None:
    threading.Thread(target=watch, args=(parent, memory), daemon=True).start()
    signal.signal(signal.SIGALRM, signal.SIG_DFL)  # the kernel ends it, even where no Python code can run
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])
    signal.alarm(seconds)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with contextlib.suppress(ValueError):  # macOS refuses, and so does Linux under a stricter limit
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    warnings.simplefilter("ignore")
    logging.disable()
    try:
        with contextlib.redirect_stdout(sys.stderr):
            result = reply(name, sys.stdin.buffer.read(), charset, spool)
        sys.stdout.write(json.dumps(result))
    except MemoryError:
        os._exit(OUT_OF_MEMORY)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], *map(int, sys.argv[3:]))
