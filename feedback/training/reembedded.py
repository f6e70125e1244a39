"""An index as another encoder would make it, held in memory, to test that encoder before an index is built for it."""

from collections.abc import Callable, Sequence

import numpy as np

from search.core.layout import with_context
from search.core.question import Filters
from search.core.vectors import Floats
from search.index.corpus import PostgresCorpus
from search.inference.encoder import Encoder
from search.models import Index

_BATCH = 128


class ReembeddedCorpus(PostgresCorpus):
    """It takes no filters."""

    def __init__(self, index: Index, encoder: Encoder, report: Callable[[float], None]) -> None:
        super().__init__(index)
        rows, blocks = list(index.passages.values_list("pk", "context", "text")), []
        for start in range(0, len(rows), _BATCH):
            report(start / len(rows))
            blocks.append(encoder.passages([with_context(*row[1:]) for row in rows[start : start + _BATCH]]))
        self._ids, self._matrix = [row[0] for row in rows], np.concatenate(blocks)
        self._rows = {pk: row for row, pk in enumerate(self._ids)}

    def nearest(self, vector: Floats, filters: Filters, count: int) -> dict[int, float]:
        cosines = self._matrix @ vector
        return {self._ids[row]: float(cosines[row]) for row in np.argsort(-cosines)[:count]}

    def vectors(self, passages: Sequence[int]) -> dict[int, Floats]:
        return {pk: self._matrix[self._rows[pk]] for pk in passages if pk in self._rows}
