"""Each index has tables of its own.

So vectors have a fixed dimension and an HNSW graph to themselves, the planner's statistics describe one collection,
and dropping an index is instant. They hold only what `whetstone reindex` can derive again from the documents.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.db import connection
from django.db.models import QuerySet

from search.core.question import Filters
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


def allowed_documents(index: Index, filters: Filters) -> QuerySet[Document]:
    documents = _filter_documents(index, filters)
    return documents.exclude(pk__in=filters.hidden) if isinstance(filters, AclFilters) else documents


def _filter_documents(index: Index, filters: Filters) -> QuerySet[Document]:
    given = {"source__in": filters.sources, "date__gte": filters.after, "date__lte": filters.before}
    documents = Document.objects.filter(collection=index.collection_id).exclude(source__in=filters.exclude_sources)
    return documents.filter(**{lookup: value for lookup, value in given.items() if value})


def restriction(index: Index, filters: Filters) -> tuple[str, dict[str, Any]]:
    """A condition on the `document` column, and its values."""
    conditions, values = [], {}
    if Filters.__bool__(filters):
        query, positional = _filter_documents(index, filters).values("pk").query.sql_with_params()
        values = {f"filter{number}": value for number, value in enumerate(positional)}
        conditions.append(f"document IN ({query % tuple(f'%({name})s' for name in values)})")
    if isinstance(filters, AclFilters):
        conditions.append("document <> ALL(%(hidden)s::bigint[])")  # PostgreSQL hashes a long list
        values["hidden"] = "{" + ",".join(map(str, filters.hidden)) + "}"
    return " AND ".join(conditions) or "true", values
