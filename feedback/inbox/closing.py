"""Close the entries that a fix has answered since, wherever it was made."""

from django.db.models import Min, Q

from feedback.fixes import sources
from feedback.fixes.need import SAME_NEED, Need
from feedback.inbox import grouping
from feedback.models import Fix, InboxEntry
from feedback.models.inbox import InboxEntryQuerySet
from search.models import Index
from search.models.restrictions import hidden_from
from search.pipeline.resources import Resources

_NEIGHBOURS = 32  # of each of a fix's wordings


def close_fixed(index: Index, resources: Resources) -> None:
    """An entry is compared with each later fix once. Raises Unavailable."""
    entries = InboxEntry.objects.unsettled().filter(collection=index.collection_id)
    if not (since := entries.aggregate(since=Min("compared"))["since"]):
        return
    later = Fix.objects.in_force().filter(collection=index.collection_id, shared=True, decided__gt=since)
    fixes = list(later.exclude(kind=Fix.Kind.CONFIRMATION).order_by("-decided"))
    for fix in fixes:
        answered = _answered_by(fix, index, resources, entries.filter(compared__lt=fix.decided))
        _of_its_readers(fix, answered).update(fix=fix, announced=False)
    if fixes:
        entries.filter(compared__lt=fixes[0].decided).update(compared=fixes[0].decided)


def _answered_by(fix: Fix, index: Index, resources: Resources, entries: InboxEntryQuerySet) -> InboxEntryQuerySet:
    """Those whose question would now get the fix. An exclusion answers only those whose answer cited its passage."""
    wordings = fix.wordings.filter(shared=True)
    entries = entries.exclude(key__in=wordings.filter(fits=False).values("key"))
    cited = sources.locate(index, resources.corpus, fix) or ()
    answer, passages = sources.answer_of(fix, cited), [one.passage for one in cited]
    alike = [
        question
        for text in wordings.filter(fits=True).values_list("topic__text", flat=True)
        for question, _ in grouping.nearest(resources, text, entries, _NEIGHBOURS)
        if (need := Need(resources, question)).could_reach(SAME_NEED, text)
        and need.chance(text, answer, passages) >= SAME_NEED
    ]
    answered = entries.filter(key__in=wordings.values("key")) | entries.filter(question__in=alike)
    if fix.kind != Fix.Kind.EXCLUSION:
        return answered
    excluded = set(fix.sources.values_list("passage", flat=True))
    misled = (entry for entry in answered if excluded.intersection(passage.id for passage in entry.run.record.cited))
    return entries.filter(pk__in=[entry.pk for entry in misled])


def _of_its_readers(fix: Fix, entries: InboxEntryQuerySet) -> InboxEntryQuerySet:
    """Whoever may not read the fix goes on getting the answer that they had."""
    documents = sources.documents_of([fix.pk]).union(fix.inherits)
    people = set(entries.values_list("user", flat=True))
    readers = {user for user in people if hidden_from(user, fix.collection_id).isdisjoint(documents)}
    return entries.filter(Q(user__in=readers) | Q(user__isnull=True) if None in readers else Q(user__in=readers))
