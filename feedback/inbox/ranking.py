"""The inbox's open items, ordered by how many people each would help."""

import datetime
from typing import NamedTuple

from django.contrib.postgres.aggregates import BoolOr
from django.db.models import Count, Max, Q, QuerySet, Value

from feedback.models import InboxEntry, InboxItem
from search.models import Collection


class Demand(NamedTuple):
    """In the order of what counts most."""

    people: int
    complained: bool  # a person corrected it or gave a thumbs-down
    times: int
    reach: float  # of its suggested passage, among all that wait
    last: datetime.datetime
    item: int


def ranked(collection: Collection, **only: int) -> list[Demand]:
    """`only` may give an item's `pk`."""
    items = InboxItem.objects.filter(collection=collection, **only)
    asked = (
        InboxEntry.objects.waiting(collection)
        .filter(item__in=items)
        .values("item")
        .annotate(
            people=Count("user", distinct=True) + Count("visitor", distinct=True, filter=Q(user=None)),
            complained=BoolOr(Q(reason__in=InboxEntry.COMPLAINTS)),
            reach=Max("item__reach"),
            times=Count("case", distinct=True),
            last=Max("created"),
        )
        .values_list("people", "complained", "times", "reach", "last", "item")
    )
    stale = (
        stale_items(collection)
        .filter(**only)
        .values_list("people_served", Value(False), "stale_fix__served", "reach", "created", "pk")
    )
    return sorted((Demand(*row) for row in (*asked, *stale)), reverse=True)


def count_open(collection: Collection) -> int:
    return InboxEntry.objects.waiting(collection).values("item").distinct().count() + stale_items(collection).count()


def stale_items(collection: Collection) -> QuerySet[InboxItem]:
    return InboxItem.objects.filter(
        collection=collection, stale_fix__stale=True, stale_fix__retired=False, stale_fix__replaced_by=None
    )
