"""Accounts, feedback, questions and agents' profiles that were erased. Each is erased again, in the usual way."""

from collections import Counter

from django.contrib.auth.models import User

from agents import actions as agents
from agents.models import Review
from feedback.log import erasing
from feedback.models import Event
from search import signals
from search.models import Run
from whetstone.accounts import erasure
from whetstone.operations.backups.replaced import Columns, Replaced

COLUMNS: Columns = {
    Event: ("id", "created", "retracts_id"),
    Run: ("id",),
    Review: ("id", "created", "user_id", "outcome"),
}


def carry(live: Replaced) -> Counter[str]:
    changed = Counter({"erased accounts": _erase_accounts(live), "agents reset": _reset_agents(live)})
    changed["erased feedback events"] = _erase_feedback(live)
    changed["deleted answers"] = _delete_runs(live)
    return changed


def _erase_accounts(live: Replaced) -> int:
    remaining = {user.date_joined for user in live.rows(User)}
    absent = User.objects.exclude(date_joined__in=remaining).order_by("pk")
    erased = [user for user in absent if live.has_tombstone(user) or live.knew(user)]
    for user in erased:
        erasure.erase(user, user.username, delete_shared=True)
    return len(erased)


def _reset_agents(live: Replaced) -> int:
    reset = [pk for pk, review in live.counterparts(Review).items() if review.outcome == Review.Outcome.RESET]
    remembered = Review.objects.filter(pk__in=reset).exclude(outcome=Review.Outcome.RESET)
    users = list(User.objects.filter(pk__in=remembered.values("user")))
    for user in users:
        agents.reset(user)
    return len(users)


def _erase_feedback(live: Replaced) -> int:
    """What went with a deleted collection comes back with it."""
    standing = live.counterparts(Event)
    events = Event.objects.filter(collection__in=live.collections).only("created")
    erased = [event.pk for event in events.iterator() if event.pk not in standing and live.knew(event)]
    erasing.erase(Event.objects.filter(pk__in=erased))
    return len(erased)


def _delete_runs(live: Replaced) -> int:
    standing = {run.pk for run in live.rows(Run)}
    runs = Run.objects.filter(collection__in=live.collections).only("created", "collection")
    deleted = {run.pk: run.collection_id for run in runs.iterator() if run.pk not in standing and live.knew(run)}
    Run.objects.filter(pk__in=deleted).only("pk").delete()
    for collection_id in sorted(set(deleted.values())):
        signals.runs_deleted.send(Run, collection_id=collection_id)
    return len(deleted)
