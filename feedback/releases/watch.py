"""Watch a release in its first weeks, and withdraw it if members complain clearly more often than they did before."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from feedback.memory import trust
from feedback.models import Actor, Event, Release, Signal
from feedback.releases import actions, serving
from search.index import writing
from search.models import Collection

_WATCHED, _COMPARED = timedelta(days=14), timedelta(days=30)
_SIGNIFICANCE = 0.002  # it is looked at after each piece of feedback, so each look must be strict
_FEWEST_PEOPLE = 2  # so that one person's afternoon of corrections withdraws nothing
_COMPLAINT = Q(kind="rate", data__value=-1) | Q(kind=Signal.COMPLAINT)


class Complaints(NamedTuple):
    searches: int
    faulted: int  # of those
    people: int  # who did


def check(collection: Collection) -> None:
    """A release that the owner makes live again is left alone."""
    index = collection.live_index()
    release = serving.live(index) if index else None
    if not (release and release.chosen and release.parent) or release.withdrawn:
        return
    now = timezone.now()
    if now > release.chosen + _WATCHED:
        return
    since = _count(collection, release.chosen, now)
    if since.people < _FEWEST_PEOPLE or not has_turned(
        _count(collection, release.chosen - _COMPARED, release.chosen), since
    ):
        return
    with suppress(ValidationError), transaction.atomic():  # its parent's models may have been cleared out
        writing.lock(collection.pk)
        if serving.chosen(collection.pk).first() == release:
            Release.objects.filter(pk=release.pk).update(withdrawn=True)
            actions.choose(release.parent)


def has_turned(before: Complaints, since: Complaints) -> bool:
    from scipy.stats import fisher_exact

    table = [[period.faulted, period.searches - period.faulted] for period in (since, before)]
    return bool(fisher_exact(table, alternative="greater").pvalue < _SIGNIFICANCE)


def _count(collection: Collection, start: datetime, end: datetime) -> Complaints:
    trusted = trust.current(collection, set(collection.roles()))
    members = [user for user in trusted if trusted[user] >= trust.MEMBER]
    searches = collection.runs.filter(learn=True, parent=None, user__in=members, created__range=(start, end))
    complaints = Event.objects.standing().filter(
        _COMPLAINT, actor=Actor.PERSON, user__in=members, family__in=searches.values("family")
    )
    faulted = set(complaints.values_list("family", "user"))
    return Complaints(searches.count(), len({family for family, _ in faulted}), len({user for _, user in faulted}))
