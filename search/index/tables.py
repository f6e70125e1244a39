"""Each index has tables of its own.

So vectors have a fixed dimension and an HNSW graph to themselves, the planner's statistics describe one collection,
and dropping an index is instant. They hold only what `whetstone reindex` can derive again from the documents.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import psycopg
from django.db import connection
from django.db.models import QuerySet

from search.core.question import Filters
from search.models import Document, Index

_CREATE = """
CREATE TABLE {postings} (
    passage bigint NOT NULL, document bigint NOT NULL,
    frequency smallint NOT NULL, length smallint NOT NULL, impact smallint NOT NULL, term text COLLATE "C" NOT NULL
);
CREATE INDEX ON {postings} (term, impact DESC) INCLUDE (passage, document, frequency, length);
CREATE INDEX ON {postings} (passage);
CREATE TABLE {terms} (term text COLLATE "C" PRIMARY KEY, passages integer NOT NULL) WITH (fillfactor = 70);
CREATE TABLE {vectors} (passage bigint PRIMARY KEY, document bigint NOT NULL, embedding halfvec({dimensions}) NOT NULL)
WITH (vacuum_index_cleanup = off);
ALTER TABLE {vectors} ALTER embedding SET STORAGE MAIN;
CREATE INDEX ON {vectors} (document)
"""
_DEAD_SHARE = 0.05  # of the vectors, above which the graph is rebuilt without them
# With this session's latest deletions, which it has not reported yet.
_DEAD_VECTORS = """
SELECT pg_stat_get_dead_tuples(vectors) + pg_stat_get_xact_tuples_deleted(vectors)
FROM to_regclass('{vectors}') AS vectors
"""
_GRAPH_MEGABYTES = "SELECT pg_relation_size(to_regclass('{graph}')) >> 20"
_MOST_MEGABYTES = 1_024


@dataclass(frozen=True)
class Screened(Filters):
    """A question's filters, with the documents that its asker may not see."""

    hidden: frozenset[int] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.hidden) or super().__bool__()


def sql(index: Index, statement: str, **fragments: str) -> str:
    """Fill in the index's table names. Fragments are SQL written here, never input."""
    names = {name: f"search_ix{index.pk:d}_{name}" for name in ("postings", "terms", "vectors", "graph")}
    return statement.format(**names, dimensions=int(index.dimensions), **fragments)


def execute(index: Index, statement: str, values: Mapping[str, Any] | None = None, **fragments: str) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql(index, statement, **fragments), values)
        return cursor.fetchall() if cursor.description else []


def create(index: Index) -> None:
    execute(index, _CREATE)


def drop(index: Index) -> None:
    execute(index, "DROP TABLE IF EXISTS {postings}, {terms}, {vectors}")


def vacuum(index: Index) -> None:
    """Fresh statistics, a visibility map that lets keyword search read the index alone, and deleted rows' space back.

    An insert while a vacuum cleans an HNSW graph can corrupt it, in pgvector before 0.8.4 at least. So the
    table of vectors tells every vacuum, even one against wraparound, to leave its indexes alone. They are cleaned
    only here, with inserts held off. A graph is rebuilt first, which leaves the vacuum almost nothing to repair.
    """
    execute(index, "VACUUM (ANALYZE) {postings}, {terms}, {vectors}")
    [(megabytes,)] = execute(index, _GRAPH_MEGABYTES)
    if megabytes is not None:
        [(dead,)] = execute(index, _DEAD_VECTORS)
        if dead <= _DEAD_SHARE * index.passage_count:
            return
        _rebuild_graph(index, min(_MOST_MEGABYTES, 64 + megabytes))
    with _writes_held_off(index):
        execute(index, "VACUUM (INDEX_CLEANUP ON) {vectors}")


def _rebuild_graph(index: Index, megabytes: int) -> None:
    """Searches and writes use the old one meanwhile."""
    execute(index, "SET max_parallel_maintenance_workers = 0")  # a parallel build overflows before pgvector 0.8.2
    execute(index, "SELECT set_config('maintenance_work_mem', %(size)s, false)", {"size": f"{megabytes}MB"})
    for suffix in ("ccnew", "ccold"):  # left by an interrupted rebuild
        execute(index, "DROP INDEX CONCURRENTLY IF EXISTS {graph}_{suffix}", suffix=suffix)
    execute(index, "REINDEX INDEX CONCURRENTLY {graph}")


@contextmanager
def _writes_held_off(index: Index) -> Iterator[None]:
    """Hold `writing.lock` on a second connection, since a vacuum cannot run inside a transaction."""
    with psycopg.connect(**connection.get_connection_params()) as holder:
        holder.execute("SET idle_in_transaction_session_timeout = 0")
        holder.execute("SELECT FROM search_collection WHERE id = %s FOR NO KEY UPDATE", [index.collection_id])
        yield


def allowed_documents(index: Index, filters: Filters) -> QuerySet[Document]:
    documents = _filtered(index, filters)
    return documents.exclude(pk__in=filters.hidden) if isinstance(filters, Screened) else documents


def _filtered(index: Index, filters: Filters) -> QuerySet[Document]:
    given = {"source__in": filters.sources, "date__gte": filters.after, "date__lte": filters.before}
    documents = Document.objects.filter(collection=index.collection_id).exclude(source__in=filters.exclude_sources)
    return documents.filter(**{lookup: value for lookup, value in given.items() if value})


def restriction(index: Index, filters: Filters) -> tuple[str, dict[str, Any]]:
    """A condition on the `document` column, and its values."""
    conditions, values = [], {}
    if Filters.__bool__(filters):
        query, positional = _filtered(index, filters).values("pk").query.sql_with_params()
        values = {f"filter{number}": value for number, value in enumerate(positional)}
        conditions.append(f"document IN ({query % tuple(f'%({name})s' for name in values)})")
    if isinstance(filters, Screened):
        conditions.append("document <> ALL(%(hidden)s::bigint[])")  # PostgreSQL hashes a long list
        values["hidden"] = "{" + ",".join(map(str, filters.hidden)) + "}"
    return " AND ".join(conditions) or "true", values
