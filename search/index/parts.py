"""The parts of an index. Each is a module with its own tables. A new part needs a higher `lifecycle.FORMAT`."""

from collections.abc import Sequence
from typing import Protocol

from search.core.vectors import Floats
from search.index import dense, keyword
from search.models import Index, Passage


class IndexPart(Protocol):
    def create(self, index: Index) -> None: ...

    def add(self, index: Index, passages: Sequence[Passage], embeddings: Sequence[Floats]) -> None:
        """Called in a transaction that holds `writing.lock`, as is `remove`."""

    def remove(self, index: Index, passages: list[int]) -> None: ...

    def drop(self, index: Index) -> None:
        """Its tables may never have been created."""

    def tune(self, index: Index) -> None:
        """Maintenance after a fifth of the passages has changed. It runs outside any transaction."""


PARTS: list[IndexPart] = [keyword, dense]
