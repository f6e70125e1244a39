"""The parts of an index. Each is a module with its own tables.

A new part that every index must have needs a higher `lifecycle.FORMAT`, or a migration that makes its tables.
"""

from collections.abc import Sequence
from typing import Any, Protocol

from search.index import colbert, dense, ivf, keyword, sentences
from search.models import Index, Passage


class IndexPart(Protocol):
    def create(self, index: Index) -> None: ...

    def add(self, index: Index, passages: Sequence[Passage], embeddings: Sequence[Any]) -> None:
        """Called in a transaction that holds `writing.lock`, as is `remove`."""

    def remove(self, index: Index, passages: list[int]) -> None: ...

    def drop(self, index: Index) -> None:
        """Its tables may never have been created."""

    def tune(self, index: Index) -> None:
        """Maintenance after a fifth of the passages has changed. It runs outside any transaction."""


def parts_of(index: Index) -> list[IndexPart]:
    parts: list[IndexPart] = [keyword, dense, ivf, sentences]
    return [*parts, colbert] if index.colbert else parts
