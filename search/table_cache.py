"""A cache, in this process, of what is read from tables that seldom change: roles, restrictions, settings, passages.

A trigger gives such a table a new stamp with every write, in the writer's transaction. So one query of the stamps tells
which cached values still hold, whichever process wrote and however. A table gets its trigger from a migration that
calls `search_stamp_changes`.

The cache serves only inside `reading()`, and shows the tables as they were at the block's first read or later. So a
check that must follow a lock comes after `expire()`. Values are shared between threads: do not change them.
"""

import re
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from copy import copy
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Generic, TypeVar, TypeVarTuple

from django.db import connection
from django.db.models import Model

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")
Arguments = TypeVarTuple("Arguments")

STAMPS = "search_stamps()"  # which reads them when it is reached, after any locks that its statement waited for
_WRITE = re.compile(r'\b(?:INSERT INTO|UPDATE|DELETE FROM) "?(\w+)')

tables_in_use: set[str] = set()  # each must have the trigger


@dataclass
class _Reading:
    stamps: dict[str, object] | None = None
    written: set[str] = field(default_factory=set)  # by this block, since it read the stamps

    def stamps_of(self, tables: Collection[str]) -> tuple[object, ...]:
        if self.stamps is None or not self.written.isdisjoint(tables):
            with connection.cursor() as cursor:
                self.stamps, self.written = cursor.execute(f"SELECT {STAMPS}").fetchone()[0], set()
        return tuple(map(self.stamps.get, tables))

    def note_writes(self, execute: Callable[..., Any], sql: object, *arguments: Any) -> Any:
        if not str(sql).startswith("SELECT"):
            self.written.update(_WRITE.findall(str(sql)))
        return execute(sql, *arguments)


_reading: ContextVar[_Reading | None] = ContextVar("table_cache", default=None)


@contextmanager
def reading() -> Iterator[None]:
    """Put it around one search or edit. The block sees its own writes."""
    if _reading.get():
        yield
        return
    token = _reading.set(block := _Reading())
    try:
        with connection.execute_wrapper(block.note_writes):
            yield
    finally:
        _reading.reset(token)


def expire() -> None:
    """From here on, the block sees all that has been committed so far."""
    if block := _reading.get():
        block.stamps = None


def catch_up(stamps: dict[str, object]) -> None:
    """As `expire`, but without a query: the caller has just read `STAMPS` as part of one of its own."""
    if block := _reading.get():
        block.stamps, block.written = stamps, set()


def stamp(model: type[Model]) -> object:
    """A value that changes whenever the table does, which must have the trigger."""
    return (_reading.get() or _Reading()).stamps_of([model._meta.db_table])


@dataclass
class _Generation(Generic[Key, Value]):
    stamps: object = None
    values: dict[Key, Value] = field(default_factory=dict)
    size: int = 0


class TableCache(Generic[Key, Value]):
    """It is emptied when one of the tables has changed, and when the sizes of its values add up to `capacity`."""

    def __init__(self, *models: type[Model], capacity: int, size: Callable[[Value], int] = lambda value: 1) -> None:
        self._tables = [model._meta.db_table for model in models]
        self._capacity, self._size = capacity, size
        self._generation = _Generation[Key, Value]()
        tables_in_use.update(self._tables)

    def get(self, key: Key, load: Callable[[], Value]) -> Value:
        return self.get_many([key], lambda _: {key: load()})[key]

    def get_many(self, keys: Collection[Key], load: Callable[[list[Key]], Mapping[Key, Value]]) -> dict[Key, Value]:
        """`load` is given the keys that are not cached. It may leave some out, or add others."""
        if not keys:
            return {}
        generation = self._current()
        if missing := [key for key in keys if key not in generation.values]:
            loaded = load(missing)
            generation.values.update(loaded)
            generation.size += sum(map(self._size, loaded.values()))
        return {key: generation.values[key] for key in keys if key in generation.values}

    def get_if_kept(self, key: Key, load: Callable[[], Value]) -> Value | None:
        """For a value too dear to load for one use. None outside `reading()`, or if the cache is full of others."""
        if not _reading.get():
            return None
        generation = self._current(empty_if_full=False)
        if key not in generation.values and generation.size < self._capacity:
            generation.values[key] = load()
            generation.size += self._size(generation.values[key])
        return generation.values.get(key)

    def _current(self, empty_if_full: bool = True) -> _Generation[Key, Value]:
        """A generation is replaced whole and never loses a value, so threads need no lock."""
        if not (block := _reading.get()):
            return _Generation()
        stamps, generation = block.stamps_of(self._tables), self._generation
        if generation.stamps != stamps or (empty_if_full and generation.size >= self._capacity):
            generation = self._generation = _Generation(stamps)
        return generation


def cached(
    *models: type[Model], capacity: int = 1_000
) -> Callable[[Callable[[*Arguments], Value]], Callable[[*Arguments], Value]]:
    """Decorator, for a function whose result depends only on its arguments and those tables. A row is copied."""

    def decorate(load: Callable[[*Arguments], Value]) -> Callable[[*Arguments], Value]:
        cache = TableCache[tuple[*Arguments], Value](*models, capacity=capacity)

        @wraps(load)
        def get(*arguments: *Arguments) -> Value:
            value = cache.get(arguments, lambda: load(*arguments))
            return copy(value) if isinstance(value, Model) else value

        return get

    return decorate
