"""Nearest neighbours in pgvector: an exact scan while that is quick, and HNSW beyond."""

from collections.abc import Sequence

import numpy as np
import psycopg
from django.db import connection, transaction
from pgvector import HalfVector

from search.core.question import Filters
from search.core.vectors import Floats
from search.index import tables
from search.models import Index, Passage

EXACT_UP_TO = 10_000  # passages, in the index or passing a filter
GRAPH_FROM = 8_000  # an index is tuned only after a fifth has changed, so this comes earlier
_EF_SEARCH = 200
_MOST_MEGABYTES = 1_024  # for building a graph
_DEAD_SHARE = 0.05  # of the vectors, above which the graph is rebuilt without them

_CREATE = """
CREATE TABLE {vectors} (passage bigint PRIMARY KEY, document bigint NOT NULL, embedding halfvec({dimensions}) NOT NULL)
WITH (vacuum_index_cleanup = off);
ALTER TABLE {vectors} ALTER embedding SET STORAGE MAIN;
CREATE INDEX ON {vectors} (document)
"""
# The graph serves only a bare ascending distance, so `+ 0` forces an exact scan.
_NEAREST = """
SELECT passage, -distance FROM (
    SELECT passage, (embedding <#> %(vector)s::halfvec) {exactly} AS distance FROM {vectors}
    WHERE {allowed} ORDER BY distance LIMIT %(count)s
) AS nearest
"""
_ITERATE = "SELECT set_config('hnsw.ef_search', %(ef)s, true), set_config('hnsw.iterative_scan', 'relaxed_order', true)"
_PASSING = "SELECT count(*) FROM (SELECT FROM {vectors} WHERE {allowed} LIMIT %(most)s) AS passing"
_SIMILARITY = "SELECT passage, -(embedding <#> %(vector)s::halfvec) FROM {vectors} WHERE passage = ANY(%(passages)s)"
_GRAPH_IS_VALID = "SELECT 1 FROM pg_index WHERE indexrelid = to_regclass('{graph}') AND indisvalid"
_GRAPH_MEGABYTES = "SELECT pg_relation_size(to_regclass('{graph}')) >> 20"
# With this session's latest deletions, which it has not reported yet.
_DEAD_VECTORS = """
SELECT pg_stat_get_dead_tuples(vectors) + pg_stat_get_xact_tuples_deleted(vectors)
FROM to_regclass('{vectors}') AS vectors
"""


def search(index: Index, vector: Floats, filters: Filters, count: int) -> dict[int, float]:
    """The nearest passages' cosines."""
    allowed, values = tables.restriction(index, filters)
    values |= {"vector": _text(vector), "count": count, "most": EXACT_UP_TO + 1, "ef": str(max(_EF_SEARCH, count))}
    size = tables.execute(index, _PASSING, values, allowed=allowed)[0][0] if filters else index.passage_count
    if size <= EXACT_UP_TO:
        return dict(tables.execute(index, _NEAREST, values, allowed=allowed, exactly="+ 0"))
    with transaction.atomic():
        tables.execute(index, _ITERATE, values)  # filters apply after the graph, so it must be able to go on
        return dict(tables.execute(index, _NEAREST, values, allowed=allowed, exactly=""))


def similarities(index: Index, vector: Floats, passages: Sequence[int]) -> dict[int, float]:
    if not passages:
        return {}
    return dict(tables.execute(index, _SIMILARITY, {"vector": _text(vector), "passages": list(passages)}))


def vectors(index: Index, passages: Sequence[int]) -> dict[int, Floats]:
    return vectors_among([index], passages)


def vectors_among(indexes: Sequence[Index], passages: Sequence[int]) -> dict[int, Floats]:
    if not indexes:
        return {}
    statement = "SELECT passage, halfvec_send(embedding) FROM {vectors} WHERE passage = ANY(%(passages)s)"
    with connection.cursor() as cursor:
        union = " UNION ALL ".join(tables.sql(index, statement) for index in indexes)
        rows = cursor.execute(union, {"passages": list(passages)}).fetchall()
    return {pk: HalfVector.from_binary(data).to_numpy().astype(np.float32) for pk, data in rows}


def create(index: Index) -> None:
    tables.execute(index, _CREATE)


def add(index: Index, passages: Sequence[Passage], embeddings: Sequence[Floats]) -> None:
    statement = tables.sql(index, "COPY {vectors} (passage, document, embedding) FROM STDIN (FORMAT binary)")
    with connection.cursor() as cursor, cursor.copy(statement) as copy:
        copy.set_types(["int8", "int8", "bytea"])  # binary COPY takes each column's own wire format
        for passage, vector in zip(passages, embeddings, strict=True):
            copy.write_row((passage.pk, passage.document_id, HalfVector(vector).to_binary()))


def remove(index: Index, passages: list[int]) -> None:
    tables.execute(index, "DELETE FROM {vectors} WHERE passage = ANY(%(passages)s)", {"passages": passages})


def drop(index: Index) -> None:
    tables.execute(index, "DROP TABLE IF EXISTS {vectors}")


def tune(index: Index) -> None:
    """Build the graph once the index is large enough to need it, and vacuum. Searches go on meanwhile.

    An insert while a vacuum cleans an HNSW graph can corrupt it, in pgvector before 0.8.4 at least. So the
    table of vectors tells every vacuum, even one against wraparound, to leave its indexes alone. They are cleaned
    only here, with inserts held off. A graph is rebuilt first, which leaves the vacuum almost nothing to repair.
    """
    if index.passage_count >= GRAPH_FROM and not tables.execute(index, _GRAPH_IS_VALID):
        _prepare_build(index, index.passage_count * (2 * index.dimensions + 1_000) >> 20, "{graph}")
        tables.execute(index, "CREATE INDEX CONCURRENTLY {graph} ON {vectors} USING hnsw (embedding halfvec_ip_ops)")
    tables.execute(index, "VACUUM (ANALYZE) {vectors}")
    [(megabytes,)] = tables.execute(index, _GRAPH_MEGABYTES)
    if megabytes is not None:
        [(dead,)] = tables.execute(index, _DEAD_VECTORS)
        if dead <= _DEAD_SHARE * index.passage_count:
            return
        _prepare_build(index, megabytes, "{graph}_ccnew", "{graph}_ccold")
        tables.execute(index, "REINDEX INDEX CONCURRENTLY {graph}")
    # `writing.lock` is held on a second connection, since a vacuum cannot run inside a transaction.
    with psycopg.connect(**connection.get_connection_params()) as holder:
        holder.execute("SET idle_in_transaction_session_timeout = 0")
        holder.execute("SELECT FROM search_collection WHERE id = %s FOR NO KEY UPDATE", [index.collection_id])
        tables.execute(index, "VACUUM (INDEX_CLEANUP ON) {vectors}")


def _prepare_build(index: Index, graph_megabytes: int, *leftovers: str) -> None:
    """`leftovers` name the invalid graphs that an interrupted build may have left."""
    tables.execute(index, "SET max_parallel_maintenance_workers = 0")  # faulty before pgvector 0.8.4
    # A graph that outgrows this memory is finished on disk, many times more slowly.
    megabytes = min(_MOST_MEGABYTES, 64 + graph_megabytes)
    tables.execute(index, "SELECT set_config('maintenance_work_mem', %(size)s, false)", {"size": f"{megabytes}MB"})
    for name in leftovers:
        tables.execute(index, f"DROP INDEX CONCURRENTLY IF EXISTS {name}")


def _text(vector: Floats) -> str:
    return "[" + ",".join(map("{:.5f}".format, vector.tolist())) + "]"
