"""Sentence vectors, which choose an answer's key sentence. They are only a cache: a search embeds any that it lacks.

`ingest/sentence_embedding.py` fills it for small indexes, once their documents can be searched.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from search.core.passage import Passage
from search.core.vectors import Floats
from search.index import tables
from search.models import Index
from search.pipeline.quotes import Quote

_CREATE = """
CREATE TABLE {sentences} (passage bigint PRIMARY KEY, vectors bytea NOT NULL);
ALTER TABLE {sentences} ALTER vectors SET STORAGE EXTERNAL
"""
_LACKING = """
SELECT passage FROM {vectors} AS indexed WHERE NOT EXISTS (SELECT FROM {sentences} WHERE passage = indexed.passage)
LIMIT %(count)s
"""
_STORE = """
INSERT INTO {sentences} SELECT * FROM unnest(%(passages)s::bigint[], %(vectors)s::bytea[]) AS new (passage, vectors)
WHERE passage IN (SELECT passage FROM {vectors})
"""
_READ = "SELECT passage, vectors FROM {sentences} WHERE passage = ANY(%(passages)s::bigint[])"


def vectors(index: Index, passages: Sequence[Passage]) -> dict[str, Floats]:
    """By the sentence's text."""
    texts = {passage.id: passage.text for passage in passages}
    return {
        texts[pk][row["start"] : row["end"]]: row["vector"].astype(np.float32)
        for pk, packed in tables.execute(index, _READ, {"passages": tables.id_array(texts)})
        for row in np.frombuffer(packed, _row_type(index))
    }


def lacking(index: Index, count: int) -> list[int]:
    return [pk for (pk,) in tables.execute(index, _LACKING, {"count": count})]


def store(index: Index, passages: Sequence[int], embedded: Mapping[Quote, Floats]) -> None:
    """Call it in a transaction that holds `writing.lock`. Passages that have been removed meanwhile are left out."""
    rows: dict[int, list[tuple[int, int, Floats]]] = {pk: [] for pk in passages}
    for quote, vector in embedded.items():
        rows[quote.passage.id].append((quote.start, quote.end, vector))
    packed = [np.array(own, _row_type(index)).tobytes() for own in rows.values()]
    tables.execute(index, _STORE, {"passages": list(rows), "vectors": packed})


def create(index: Index) -> None:
    tables.execute(index, _CREATE)


def add(index: Index, passages: Sequence[Any], embeddings: Sequence[Floats]) -> None:
    """Nothing: to embed the sentences now would double the time until a document can be searched."""


def remove(index: Index, passages: list[int]) -> None:
    tables.execute(index, "DELETE FROM {sentences} WHERE passage = ANY(%(passages)s)", {"passages": passages})


def drop(index: Index) -> None:
    tables.execute(index, "DROP TABLE IF EXISTS {sentences}")


def tune(index: Index) -> None:
    tables.execute(index, "VACUUM (ANALYZE) {sentences}")


def _row_type(index: Index) -> np.dtype[np.void]:
    return np.dtype([("start", "<u4"), ("end", "<u4"), ("vector", "<f2", (index.dimensions,))])
