"""The ids that go with each log line: of the request or the task, and of the run that it is at."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_ids: ContextVar[dict[str, str] | None] = ContextVar("ids", default=None)


def current() -> dict[str, str]:
    return _ids.get() or {}


@contextmanager
def bound(**ids: object) -> Iterator[None]:
    token = _ids.set(current() | {name: str(value) for name, value in ids.items()})
    try:
        yield
    finally:
        _ids.reset(token)
