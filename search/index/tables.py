"""Each index has tables of its own.

So vectors have a fixed dimension and an inverted file to themselves, the planner's statistics describe one
collection, and dropping an index is instant. They hold only what `whetstone reindex` can derive again from the
documents.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db import connection
from django.db.models import QuerySet

from search.core.question import Filters
from search.core.vectors import Floats
from search.models import Document, Index


class _Names(dict[str, object]):
    """Any field of a statement that is not given names one of the index's tables."""

    def __missing__(self, table: str) -> str:
        return f"search_ix{self['index']:d}_{table}"


@dataclass(frozen=True)
class AclFilters(Filters):
    """A question's filters and the document ACL: the documents that its asker may not see."""

    hidden: frozenset[int] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.hidden) or super().__bool__()


def sql(index: Index, statement: str, **fragments: str) -> str:
    """Fill in the index's table names. Fragments are SQL written here, never input."""
    return statement.format_map(_Names(fragments, index=index.pk, dimensions=int(index.dimensions)))


def execute(index: Index, statement: str, values: Mapping[str, Any] | None = None, **fragments: str) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql(index, statement, **fragments), values)
        return cursor.fetchall() if cursor.description else []


def read_vector(sent: bytes) -> Floats:
    """From the wire format of `halfvec`, which has a header of two 16-bit fields."""
    return np.frombuffer(sent, ">f2", offset=4).astype(np.float32)


def id_array(ids: Iterable[int]) -> str:
    """As a value for `::bigint[]`. The driver takes ten times as long over a list."""
    return "{" + ",".join(map("{:d}".format, ids)) + "}"


def allowed_documents(index: Index, filters: Filters) -> QuerySet[Document]:
    documents = _filter_documents(index, filters)
    return documents.exclude(pk__in=filters.hidden) if isinstance(filters, AclFilters) else documents


def _filter_documents(index: Index, filters: Filters) -> QuerySet[Document]:
    given = {"source__in": filters.sources, "date__gte": filters.after, "date__lte": filters.before}
    documents = Document.objects.filter(collection=index.collection_id).exclude(source__in=filters.exclude_sources)
    return documents.filter(**{lookup: value for lookup, value in given.items() if value})


def has_inclusions(filters: Filters) -> bool:
    """They say which documents are wanted, so an index can list those. Others only say which are not."""
    return bool(filters.sources or filters.after or filters.before)


def restriction(index: Index, filters: Filters, row_by_row: bool = False) -> tuple[str, dict[str, Any]]:
    """A condition on the `document` column, and its values.

    The planner may make it a join. With `row_by_row` it cannot: the documents are hashed once and each row is looked
    up, which suits a scan that has an order of its own and stops early.
    """
    conditions, values = [], {}
    if Filters.__bool__(filters):
        only_excludes = not has_inclusions(filters)  # so list those, not all the others
        listed = Filters(sources=filters.exclude_sources) if only_excludes else filters
        query, positional = _filter_documents(index, listed).values("pk").query.sql_with_params()
        values = {f"filter{number}": value for number, value in enumerate(positional)}
        query %= tuple(f"%({name})s" for name in values)
        # The array hides the list's length: one that the planner expects to outgrow `work_mem` is not hashed.
        hashed = f"(document IN (SELECT unnest(ARRAY({query})))) IS {not only_excludes}"
        conditions.append(hashed if row_by_row or only_excludes else f"document IN ({query})")
    if isinstance(filters, AclFilters):
        conditions.append("document <> ALL(%(hidden)s::bigint[])")  # PostgreSQL hashes a long list
        values["hidden"] = id_array(filters.hidden)
    return " AND ".join(conditions) or "true", values
