"""Runs refer to passages' rows. So a passage that a run lists outlives its index, as a row that has none."""

from django.db import transaction
from django.db.models import BigIntegerField, Func, QuerySet

from search.models import Passage, Run


def discard(passages: QuerySet[Passage], runs: QuerySet[Run]) -> None:
    """Take them out of their index, in a transaction. `runs` has all that may list one."""
    # The locks wait for the runs that are being stored with them.
    if not passages.select_for_update().order_by("pk").values_list("pk"):
        return
    kept = _listed_among(passages, runs)
    passages.exclude(pk__in=kept).delete()
    Passage.objects.filter(pk__in=kept, index__isnull=False).update(index=None)


@transaction.atomic
def drop_unlisted() -> None:
    """An old version goes once the last run that lists it has."""
    old = Passage.objects.filter(index=None)
    unlisted = set(old.values_list("pk", flat=True)) - _listed_among(old, Run.objects.all())
    free = old.filter(pk__in=unlisted).select_for_update(skip_locked=True)
    discard(old.filter(pk__in=list(free.values_list("pk", flat=True))), Run.objects.all())


def _listed_among(passages: QuerySet[Passage], runs: QuerySet[Run]) -> set[int]:
    listed = runs.order_by().values_list(Func("passages", function="unnest", output_field=BigIntegerField()))
    return set(passages.filter(pk__in=listed).values_list("pk", flat=True))
