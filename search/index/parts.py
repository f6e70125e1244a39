"""The parts of an index. Each is a module with its own tables.

A new part that every index must have needs a higher `lifecycle.FORMAT`.
"""

from collections.abc import Sequence
from typing import Any, Protocol

from search.index import colbert, dense, ivf, keyword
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
    return [keyword, dense, ivf, colbert] if index.colbert else [keyword, dense, ivf]
