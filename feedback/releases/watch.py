"""Watch a release in its first weeks, and withdraw it if members complain clearly more often than they did before."""

from collections import Counter
from contextlib import suppress
from datetime import datetime, timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from feedback.memory import trust
from feedback.models import Actor, Event, Release, Signal
from feedback.releases import actions, serving
from feedback.stats import fisher_test
from search.index import writing
from search.models import Collection

_WATCHED, _COMPARED = timedelta(days=14), timedelta(days=30)
_SIGNIFICANCE = 0.002  # it is looked at after each piece of feedback, so each look must be strict
_COMPLAINT = Q(kind="rate", data__value=-1) | Q(kind=Signal.COMPLAINT)


def check(collection: Collection) -> None:
    """A release that the owner makes live again is left alone."""
    index = collection.live_index()
    release = serving.live(index) if index else None
    if not (release and release.chosen and release.parent) or release.withdrawn:
        return
    if timezone.now() > release.chosen + _WATCHED:
        return
    if not _has_turned(collection, release.chosen):
        return
    with suppress(ValidationError), transaction.atomic():  # its parent's models may have been cleared out
        writing.lock(collection.pk)
        if serving.chosen(collection.pk).first() == release:
            Release.objects.filter(pk=release.pk).update(withdrawn=True)
            actions.choose(release.parent)


def _has_turned(collection: Collection, went_live: datetime) -> bool:
    """Even without the person who has complained most since, so that nobody can withdraw a release alone."""
    members = list(trust.of_members(collection))
    searches = collection.runs.filter(learn=True, parent=None, user__in=members, created__gte=went_live - _COMPARED)
    since, before = searches.filter(created__gte=went_live), searches.filter(created__lt=went_live)
    complaints = Event.objects.standing().filter(_COMPLAINT, collection=collection, actor=Actor.PERSON)
    faulted = Exists(complaints.filter(family=OuterRef("family"), user=OuterRef("user")))
    by_person = Counter(since.filter(faulted).values_list("user", flat=True))
    if len(by_person) < 2:
        return False
    [(loudest, _)] = by_person.most_common(1)
    periods = (period.exclude(user=loudest) for period in (since, before))
    table = [[period.filter(faulted).count(), period.filter(~faulted).count()] for period in periods]
    return fisher_test(table) < _SIGNIFICANCE
