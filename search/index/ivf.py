"""Approximate nearest neighbours: an inverted file (IVF) of binary codes, whose best candidates `dense` rescores.

k-means divides the vectors into cells. A vector's code is the signs of its residual from its cell's centroid, and the
Hamming distance to the query's signs estimates the angle between their residuals (Jégou et al., 2011; Gao and Long,
2024). Cells are read nearest first until enough codes have passed the filter, so no filter can starve a search.
"""

import math
import struct
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from django.db import connection, transaction
from pgvector import HalfVector

from search.core.vectors import Floats
from search.index import kmeans, tables
from search.models import Index, Passage

BUILT_FROM = 8_000  # passages. An index is tuned only after a fifth has changed, so this is below `dense.EXACT_UP_TO`
CELLS, SCANNED = 4, 30  # cells, and codes that a search reads, as multiples of the square root of the passages
RESCORED = 400
FEWEST_SCANNED = 7_000  # which take only a few milliseconds
_TRAINED_ON = 64  # vectors for each cell
_BATCH = 1_024

# Frequent vacuums keep the visibility map current, so that a search reads the B-tree alone.
_CREATE = """
CREATE TABLE {cells} (cell integer PRIMARY KEY, centroid halfvec NOT NULL);
ALTER TABLE {cells} ALTER centroid SET STORAGE MAIN;
CREATE TABLE {codes} (
    passage bigint NOT NULL, document bigint NOT NULL,
    radius float8 NOT NULL, cell integer NOT NULL, code varbit NOT NULL
) WITH (autovacuum_vacuum_insert_scale_factor = 0.01, autovacuum_vacuum_scale_factor = 0.01);
CREATE INDEX ON {codes} (cell) INCLUDE (passage, document, radius, code);
CREATE INDEX ON {codes} (passage)
"""
# The estimate is the squared distance by the law of cosines, with 1.2 (1 - 2 hamming / dimensions) as the cosine.
# That is flatter than cos(pi hamming / dimensions), because a noisy measure is best shrunk.
# Each `OFFSET 0` keeps the planner from reordering the steps, or from repeating a cell's arithmetic for every code.
CANDIDATES = """
SELECT passage FROM (
    SELECT passage, squared + radius * (radius + slope * ((code <~> signs) - half)) AS estimate
    FROM (
        SELECT cell, signs, gap * gap AS squared, 4.8 * gap / {dimensions} AS slope, {dimensions} / 2::float8 AS half
        FROM (SELECT cell FROM {cells} ORDER BY centroid <=> %(vector)s::halfvec OFFSET 0) AS ranked, LATERAL (
            SELECT binary_quantize(%(vector)s::halfvec - centroid) AS signs, centroid <-> %(vector)s::halfvec AS gap
            FROM {cells} WHERE cell = ranked.cell OFFSET 0
        ) AS residual OFFSET 0
    ) AS probed, LATERAL (
        SELECT passage, radius, code FROM {codes} WHERE cell = probed.cell AND {checked} OFFSET 0
    ) AS members
    LIMIT %(scanned)s
) AS scanned ORDER BY estimate LIMIT %(rescored)s
"""
IS_BUILT = "EXISTS (SELECT FROM {cells})"
_CELLS = "SELECT cell, halfvec_send(centroid) FROM {cells} ORDER BY cell"
_SAMPLE = "SELECT ARRAY(SELECT passage FROM {vectors} ORDER BY hashint8(passage) LIMIT %(count)s)"
_VECTORS = "SELECT halfvec_send(embedding) FROM {vectors} WHERE passage = ANY(%(passages)s::bigint[])"
_FOLLOWING = """
SELECT passage, document, halfvec_send(embedding) FROM {vectors}
WHERE passage > %(last)s ORDER BY passage LIMIT %(most)s
"""
_LOCK = "SELECT FROM search_collection WHERE id = %(collection)s FOR NO KEY UPDATE"  # as `writing.lock` does
_DELETE_REPLACED = """
DELETE FROM {cells} WHERE cell < %(first)s;
DELETE FROM {codes} WHERE cell < %(first)s;
DELETE FROM {codes} AS coded WHERE NOT EXISTS (SELECT FROM {vectors} WHERE passage = coded.passage)
"""


class _Cells(NamedTuple):
    first: int  # they are numbered on from this
    centroids: Floats


def limits(index: Index, count: int) -> dict[str, int]:
    """The values that `CANDIDATES` needs, to find the nearest `count` passages."""
    rescored = max(RESCORED, 2 * count)
    scanned = max(rescored, FEWEST_SCANNED, SCANNED * math.isqrt(index.passage_count))
    return {"scanned": scanned, "rescored": rescored}


def create(index: Index) -> None:
    tables.execute(index, _CREATE)


def add(index: Index, passages: Sequence[Passage], embeddings: Sequence[Floats]) -> None:
    if passages and (rows := tables.execute(index, _CELLS)):
        cells = _Cells(rows[0][0], _matrix(index, [centroid for _, centroid in rows]))
        for start in range(0, len(passages), _BATCH):
            keys = [(passage.pk, passage.document_id) for passage in passages[start : start + _BATCH]]
            _encode(index, cells, keys, np.stack(embeddings[start : start + _BATCH]))


def remove(index: Index, passages: list[int]) -> None:
    tables.execute(index, "DELETE FROM {codes} WHERE passage = ANY(%(passages)s)", {"passages": passages})


def drop(index: Index) -> None:
    tables.execute(index, "DROP TABLE IF EXISTS {cells}, {codes}")


def tune(index: Index) -> None:
    """Make new cells and codes beside the old ones. Searches go on meanwhile, and writes wait only for the swap."""
    [(first,)] = tables.execute(index, "SELECT coalesce(max(cell) + 1, 0) FROM {cells}")
    cells = _Cells(first, _train(index)) if index.passage_count >= BUILT_FROM else None
    if not (cells or first):
        return
    with transaction.atomic():
        if cells:
            _store(index, cells)
            last = _encode_after(index, cells, -1)
        tables.execute(index, _LOCK, {"collection": index.collection_id})
        if cells:
            _encode_after(index, cells, last)  # writers take turns, so what came meanwhile has higher ids
        tables.execute(index, _DELETE_REPLACED, {"first": first})
    tables.execute(index, "VACUUM (ANALYZE) {cells}, {codes}")


def _train(index: Index) -> Floats:
    count = CELLS * math.isqrt(index.passage_count)
    [(sample,)] = tables.execute(index, _SAMPLE, {"count": _TRAINED_ON * count})

    def read(passages: list[int]) -> Floats:
        rows = tables.execute(index, _VECTORS, {"passages": passages})
        return _matrix(index, [vector for (vector,) in rows])

    starts = (start % len(sample) for start in range(count, _TRAINED_ON * count, _BATCH))
    centroids = kmeans.fit(read(sample[:count]), (read(sample[start : start + _BATCH]) for start in starts))
    return centroids.astype(np.float16).astype(np.float32)  # as they are stored


def _store(index: Index, cells: _Cells) -> None:
    statement = tables.sql(index, "COPY {cells} (cell, centroid) FROM STDIN (FORMAT binary)")
    with connection.cursor() as cursor, cursor.copy(statement) as copy:
        copy.set_types(["int4", "bytea"])
        for cell, centroid in enumerate(cells.centroids, cells.first):
            copy.write_row((cell, HalfVector(centroid).to_binary()))


def _encode_after(index: Index, cells: _Cells, last: int) -> int:
    """Encode the passages whose ids are above `last`, and return the highest."""
    while rows := tables.execute(index, _FOLLOWING, {"last": last, "most": _BATCH}):
        _encode(index, cells, [row[:2] for row in rows], _matrix(index, [row[2] for row in rows]))
        last = rows[-1][0]
    return last


def _encode(index: Index, cells: _Cells, keys: Sequence[tuple[int, int]], vectors: Floats) -> None:
    """Each key is a passage and its document."""
    nearest = kmeans.assign(vectors, cells.centroids)
    residuals = vectors - cells.centroids[nearest]
    radii, codes = np.linalg.norm(residuals, axis=1), np.packbits(residuals > 0, axis=1)
    length = struct.pack(">i", index.dimensions)  # which opens the wire format of a bit string
    statement = tables.sql(index, "COPY {codes} (passage, document, radius, cell, code) FROM STDIN (FORMAT binary)")
    with connection.cursor() as cursor, cursor.copy(statement) as copy:
        copy.set_types(["int8", "int8", "float8", "int4", "bytea"])
        for key, radius, row, code in zip(keys, radii.tolist(), nearest.tolist(), codes, strict=True):
            copy.write_row((*key, radius, cells.first + row, length + code.tobytes()))


def _matrix(index: Index, sent: Sequence[bytes]) -> Floats:
    """It has no rows if all those passages have just been deleted."""
    return np.array([tables.read_vector(data) for data in sent], np.float32).reshape(-1, index.dimensions)
