"""What a question is asked of: one collection, or several as one."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import QuerySet

from search import access
from search.models import Collection, Run

ALL = "@all"  # names all the asker's collections where a slug is expected. No slug can have an @


@dataclass(frozen=True)
class Federation:
    """Several collections, to be searched as one."""

    collections: Sequence[Collection]
    web: bool = False  # the question also goes to the web, if one of them has web search


Scope = Collection | Federation


def named(user: access.Viewer, name: str | Sequence[str], web: bool = False) -> Scope:
    """From a slug, `ALL` or a list of slugs. One collection's own setting decides on the web. Raises Http404."""
    if name == ALL:
        return Federation(list(access.joined(user)), web)
    return access.collection(user, name) if isinstance(name, str) else Federation(access.chosen(user, name), web)


def collections_of(scope: Scope) -> Sequence[Collection]:
    return scope.collections if isinstance(scope, Federation) else [scope]


def continuing(runs: QuerySet[Run], scope: Scope) -> QuerySet[Run]:
    """Those that a question can follow up. A follow-up borrows words, so it searches all that the earlier one did."""
    if isinstance(scope, Federation):
        return runs.exclude(collections=[]).filter(collections__contained_by=[each.pk for each in scope.collections])
    return runs.filter(collection=scope, collections=[])
