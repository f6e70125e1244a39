"""ColBERT's token vectors, at one byte a dimension. They are only read by passage, so they need no graph."""

from collections.abc import Sequence

import numpy as np
from django.conf import settings
from django.db import connection

from search.core.vectors import Floats
from search.index import tables
from search.inference import store
from search.models import Collection, Index, Passage

_CREATE = """
CREATE TABLE {tokens} (passage bigint PRIMARY KEY, vectors bytea NOT NULL);
ALTER TABLE {tokens} ALTER vectors SET STORAGE EXTERNAL
"""
_READ = "SELECT passage, vectors FROM {tokens} WHERE passage = ANY(%(passages)s) AND length(vectors) > 0"


def wanted(collection: Collection) -> str:
    """The model for the collection's index, or nothing if it does not use this part."""
    return settings.WHETSTONE_COLBERT if collection.methods.get("retriever") == "colbert" else ""


def encode(index: Index, texts: Sequence[str]) -> list[bytes]:
    """A text in a language that the model does not read gets no vectors."""
    model = store.colbert(index.colbert)
    readable = [text for text in texts if model.reads(text)]
    packed = dict(zip(readable, map(pack, model.passages(readable)), strict=True))
    return [packed.get(text, b"") for text in texts]


def pack(vectors: Floats) -> bytes:
    """Each vector is stretched to fill the range. It had unit length, so the factor need not be kept."""
    largest = np.abs(vectors).max(axis=1, keepdims=True)
    return np.round(127 * vectors / largest).astype(np.int8).tobytes()


def unpack(packed: bytes, dimensions: int) -> Floats:
    vectors = np.frombuffer(packed, np.int8).reshape(-1, dimensions).astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def vectors(index: Index, passages: Sequence[int]) -> dict[int, Floats]:
    dimensions = store.colbert(index.colbert).dimensions
    rows = tables.execute(index, _READ, {"passages": list(passages)})
    return {pk: unpack(packed, dimensions) for pk, packed in rows}


def create(index: Index) -> None:
    tables.execute(index, _CREATE)


def add(index: Index, passages: Sequence[Passage], embeddings: Sequence[bytes]) -> None:
    statement = tables.sql(index, "COPY {tokens} (passage, vectors) FROM STDIN (FORMAT binary)")
    with connection.cursor() as cursor, cursor.copy(statement) as copy:
        copy.set_types(["int8", "bytea"])
        for passage, packed in zip(passages, embeddings, strict=True):
            copy.write_row((passage.pk, packed))


def remove(index: Index, passages: list[int]) -> None:
    tables.execute(index, "DELETE FROM {tokens} WHERE passage = ANY(%(passages)s)", {"passages": passages})


def drop(index: Index) -> None:
    tables.execute(index, "DROP TABLE IF EXISTS {tokens}")


def tune(index: Index) -> None:
    tables.execute(index, "VACUUM (ANALYZE) {tokens}")
