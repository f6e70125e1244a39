"""Bookkeeping that can wait until the reply has been sent. If the process dies first, it is not done."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from search import races

log = logging.getLogger(__name__)

Chore = Callable[[], object]

_chores: ContextVar[list[Chore] | None] = ContextVar("deferred", default=None)


@contextmanager
def collecting() -> Iterator[list[Chore]]:
    """What is deferred within the block is listed, for the caller to pass to `do`."""
    token = _chores.set(chores := list[Chore]())
    try:
        yield chores
    finally:
        _chores.reset(token)


def after_reply(chore: Chore) -> None:
    """Where nobody is collecting, it is done at once."""
    if (chores := _chores.get()) is None:
        do([chore])
    else:
        chores.append(chore)


def do(chores: Iterable[Chore]) -> None:
    for chore in chores:
        try:
            with races.suppressed():
                chore()
        except Exception:
            log.exception("Bookkeeping failed")
