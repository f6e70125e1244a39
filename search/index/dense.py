"""Nearest neighbours in pgvector: an exact scan while that is quick, and HNSW beyond."""

from collections.abc import Sequence

import numpy as np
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
_GRAPH_IS_VALID = "SELECT FROM pg_index WHERE indexrelid = to_regclass('{graph}') AND indisvalid"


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
    statement = "SELECT passage, halfvec_send(embedding) FROM {vectors} WHERE passage = ANY(%(passages)s)"
    rows = tables.execute(index, statement, {"passages": list(passages)})
    return {pk: HalfVector.from_binary(data).to_numpy().astype(np.float32) for pk, data in rows}


def add(index: Index, passages: Sequence[Passage], embeddings: Sequence[Floats]) -> None:
    statement = tables.sql(index, "COPY {vectors} (passage, document, embedding) FROM STDIN (FORMAT binary)")
    with connection.cursor() as cursor, cursor.copy(statement) as copy:
        copy.set_types(["int8", "int8", "bytea"])  # binary COPY takes each column's own wire format
        for passage, vector in zip(passages, embeddings, strict=True):
            copy.write_row((passage.pk, passage.document_id, HalfVector(vector).to_binary()))


def remove(index: Index, passages: list[int]) -> None:
    tables.execute(index, "DELETE FROM {vectors} WHERE passage = ANY(%(passages)s)", {"passages": passages})


def ensure_graph(index: Index) -> None:
    """Build the graph in one go, once the index is large enough to need it. Searches and deletions go on meanwhile."""
    if index.passage_count < GRAPH_FROM or tables.execute(index, _GRAPH_IS_VALID):
        return
    tables.execute(index, "SET max_parallel_maintenance_workers = 0")  # faulty before pgvector 0.8.4
    # A graph that outgrows this memory is finished on disk, many times more slowly.
    megabytes = min(_MOST_MEGABYTES, 64 + (index.passage_count * (2 * index.dimensions + 1_000) >> 20))
    tables.execute(index, "SELECT set_config('maintenance_work_mem', %(size)s, false)", {"size": f"{megabytes}MB"})
    tables.execute(index, "DROP INDEX CONCURRENTLY IF EXISTS {graph}")  # left invalid by an interrupted build
    tables.execute(index, "CREATE INDEX CONCURRENTLY {graph} ON {vectors} USING hnsw (embedding halfvec_ip_ops)")


def _text(vector: Floats) -> str:
    return "[" + ",".join(map("{:.5f}".format, vector.tolist())) + "]"
