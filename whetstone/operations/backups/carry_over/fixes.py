"""Fixes and verified answers that were retired or undone."""

from collections import Counter

from feedback.log import erasing
from feedback.models import Event, Fix
from whetstone.operations.backups.replaced import Columns, Replaced

COLUMNS: Columns = {Fix: ("id", "collection_id", "question", "retired")}


def carry(live: Replaced) -> Counter[str]:
    """A pin that went with its deleted document was not undone, and comes back with it."""
    standing = {fix.pk: fix for fix in live.rows(Fix)}
    retracted = Event.objects.filter(pk__in={event.retracts_id for event in live.rows(Event)})
    undos = set(retracted.values_list("family", "edit"))
    retired, undone = [], []
    for fix in Fix.objects.filter(collection__in=live.collections, retired=False):
        if (later := standing.get(fix.pk)) and _is_same(live, fix, later):
            retired += [fix] if later.retired else []
        elif _knew(live, fix) and (fix.event_id is None or any((fix.family, edit) in undos for edit in fix.edits)):
            undone.append(fix)
    Fix.objects.filter(pk__in=[fix.pk for fix in retired]).update(retired=True)
    Fix.objects.filter(pk__in=[fix.pk for fix in undone]).delete()
    for collection_id in sorted({fix.collection_id for fix in (*retired, *undone)}):
        erasing.tidy(collection_id)
    return Counter({"retired fixes": len(retired), "undone fixes": len(undone)})


def _is_same(live: Replaced, fix: Fix, later: Fix) -> bool:
    """Once the two have diverged, one id may stand for different fixes."""
    return _knew(live, fix) or (fix.collection_id, fix.question) == (later.collection_id, later.question)


def _knew(live: Replaced, fix: Fix) -> bool:
    return live.knew(fix) and (not live.has_diverged or bool(live.shared_until and fix.decided <= live.shared_until))
