"""Nearest neighbours in pgvector: an exact scan while that is quick, and beyond that the best of what `ivf` finds."""

from collections.abc import Sequence

from django.db import connection
from pgvector import HalfVector

from search.core.question import Filters
from search.core.vectors import Floats
from search.index import ivf, tables
from search.models import Index, Passage

EXACT_UP_TO = 10_000  # passages, in the index or passing a filter

_CREATE = """
CREATE TABLE {vectors} (passage bigint PRIMARY KEY, document bigint NOT NULL, embedding halfvec({dimensions}) NOT NULL);
ALTER TABLE {vectors} ALTER embedding SET STORAGE MAIN;
CREATE INDEX ON {vectors} (document)
"""
_NEAREST = """
SELECT passage, -distance FROM (
    SELECT passage, embedding <#> %(vector)s::halfvec AS distance FROM {vectors}
    WHERE CONDITION ORDER BY distance LIMIT %(count)s
) AS nearest
"""
_EXACT = _NEAREST.replace("CONDITION", "{allowed}")
# Only one of its halves is run.
_EXACT_OR_APPROXIMATE = f"""
WITH way AS (SELECT {ivf.IS_BUILT} AND {{many_pass}} AS approximate)
{_NEAREST.replace("CONDITION", "NOT (SELECT approximate FROM way) AND {allowed}")}
UNION ALL
{_NEAREST.replace("CONDITION", f"(SELECT approximate FROM way) AND passage = ANY(ARRAY({ivf.CANDIDATES}))")}
"""
_MANY_PASS = "EXISTS (SELECT FROM {vectors} WHERE {allowed} OFFSET %(few)s)"


def search(index: Index, vector: Floats, filters: Filters, count: int) -> dict[int, float]:
    """The nearest passages' cosines."""
    allowed, values = tables.restriction(index, filters)
    values |= {"vector": _text(vector), "count": count}
    if index.passage_count <= EXACT_UP_TO:
        return dict(tables.execute(index, _EXACT, values, allowed=allowed))
    values |= ivf.limits(index, count)
    values["few"] = max(EXACT_UP_TO, values["scanned"])  # to find fewer, the inverted file would be read to its end
    checked, _ = tables.restriction(index, filters, row_by_row=True)
    many_pass = tables.sql(index, _MANY_PASS, allowed=allowed) if tables.has_inclusions(filters) else "true"
    return dict(
        tables.execute(index, _EXACT_OR_APPROXIMATE, values, allowed=allowed, checked=checked, many_pass=many_pass)
    )


def vectors(index: Index, passages: Sequence[int]) -> dict[int, Floats]:
    return vectors_among([index], passages)


def vectors_among(indexes: Sequence[Index], passages: Sequence[int]) -> dict[int, Floats]:
    if not indexes:
        return {}
    statement = "SELECT passage, halfvec_send(embedding) FROM {vectors} WHERE passage = ANY(%(passages)s::bigint[])"
    with connection.cursor() as cursor:
        union = " UNION ALL ".join(tables.sql(index, statement) for index in indexes)
        rows = cursor.execute(union, {"passages": tables.id_array(passages)}).fetchall()
    return {pk: tables.read_vector(data) for pk, data in rows}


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
    tables.execute(index, "VACUUM (ANALYZE) {vectors}")


def _text(vector: Floats) -> str:
    return "[" + ",".join(map("{:.5f}".format, vector.tolist())) + "]"
