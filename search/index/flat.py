"""A flat index: all the vectors of a small index, in this process, where a scan takes a fraction of a query's time."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from search.core.vectors import Floats
from search.index import tables
from search.models import Index
from search.table_cache import TableCache

MOST_PASSAGES = 5_000  # they are read again after every change

_READ = """
SELECT coalesce(string_agg(int8send(passage) || int8send(document) || halfvec_send(embedding), ''), '') FROM {vectors}
"""


@dataclass(frozen=True)
class FlatIndex:
    passages: NDArray[np.int64]
    documents: NDArray[np.int64]
    matrix: Floats
    rows: dict[int, int]  # by passage

    def search(self, vector: Floats, count: int, hidden: Set[int]) -> dict[int, float]:
        """The nearest passages' cosines, leaving out the `hidden` documents."""
        cosines = np.einsum("ij,j->i", self.matrix, vector)  # on this thread alone, unlike `@`
        visible = np.flatnonzero(~np.isin(self.documents, list(hidden)))
        nearest = visible[np.argsort(-cosines[visible], kind="stable")[:count]]
        return dict(zip(self.passages[nearest].tolist(), cosines[nearest].tolist(), strict=True))

    def vectors(self, passages: Sequence[int]) -> dict[int, Floats]:
        return {pk: self.matrix[self.rows[pk]] for pk in passages if pk in self.rows}


# Every write to an index also changes its row. The capacity is in bytes.
_loaded = TableCache[int, FlatIndex](Index, capacity=64_000_000, size=lambda flat: flat.matrix.nbytes)


def of(index: Index) -> FlatIndex | None:
    """None if it is too large, or could not be kept."""
    return _loaded.get_if_kept(index.pk, lambda: _load(index)) if index.passage_count <= MOST_PASSAGES else None


def _load(index: Index) -> FlatIndex:
    row = np.dtype([("passage", ">i8"), ("document", ">i8"), ("header", "V4"), ("vector", ">f2", (index.dimensions,))])
    [(packed,)] = tables.execute(index, _READ)
    stored = np.frombuffer(packed, row)
    stored = stored[np.argsort(stored["passage"])]
    passages = stored["passage"].astype(np.int64)
    rows = {pk: at for at, pk in enumerate(passages.tolist())}
    return FlatIndex(passages, stored["document"].astype(np.int64), stored["vector"].astype(np.float32), rows)
