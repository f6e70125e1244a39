"""The entries and proposals that an owner sees."""

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import Http404
from django.utils.translation import gettext as _

from feedback.models import Event, GlossaryEntry
from search.models import Collection
from search.models.restrictions import annotate_restricted


def entries(collection: Collection, words: str = "") -> QuerySet[GlossaryEntry]:
    """Proposals first, each with whether it is `restricted`: it may hold the words of a restricted document.

    One whose event no longer stands is left out at once, before the refresh job deletes it.
    """
    stands = Exists(Event.objects.standing().filter(pk=OuterRef("event")))
    withdrawn = Q(documents__overlap=ArraySubquery(collection.documents.withdrawn().values("pk")))
    covered = annotate_restricted(collection.documents.all(), collection).filter(Q(restricted=True))
    rows = GlossaryEntry.objects.filter(
        Q(state=GlossaryEntry.State.ACCEPTED) | (stands & ~withdrawn), collection=collection
    )
    for word in words.split()[:10]:
        rows = rows.filter(Q(term__icontains=word) | Q(meaning__icontains=word))
    return rows.annotate(restricted=Q(documents__overlap=ArraySubquery(covered.values("pk"))))


def entry(collection: Collection, entry_id: int) -> GlossaryEntry:
    if found := entries(collection).filter(pk=entry_id).first():
        return found
    raise Http404(_("There is no such glossary entry. It may have been deleted."))
