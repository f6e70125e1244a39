"""Progress and errors go to stderr, so that stdout holds only a command's result."""

import sys
from contextlib import suppress


def say(message: str) -> None:
    # After a hang-up the terminal is gone, and shutting down must go on without it.
    with suppress(OSError):
        print(message, file=sys.stderr, flush=True)


def first_line(error: BaseException) -> str:
    lines = str(error).strip().splitlines()
    return " ".join(lines[0].split()).rstrip(".") if lines else type(error).__name__
