"""What owners do to fixes outside a run: add, change, review and retire them."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from feedback import memory_queue
from feedback.fixes import saving, sources
from feedback.fixes.sources import Cited
from feedback.fixes.wordings import add_wordings
from feedback.log import erasing
from feedback.models import Fix, FixSource
from search import races, redaction
from search.core import anchors
from search.index.corpus import PostgresCorpus
from search.models import Collection, Index
from search.models.restrictions import hidden_from


@transaction.atomic
def add(user: User, collection: Collection, questions: Sequence[str], text: str, cited: Sequence[Cited]) -> Fix:
    """A verified answer: the text, or else the cited words. The first question is shown. Raises ValidationError."""
    index = _begin(collection, cited)
    if not (text or cited):
        raise ValidationError(_("An answer needs a text or a source."))
    kind = Fix.Kind.WRITTEN if text else Fix.Kind.QUOTE
    fix = Fix(collection=collection, user=user, shared=True, kind=kind, question=questions[0], text=text)
    return saving.save(index, fix, questions, cited)


@transaction.atomic
def revise(
    user: User,
    fix: Fix,
    questions: Sequence[str] | None = None,
    text: str | None = None,
    cited: Sequence[Cited] | None = None,
) -> Fix:
    """Change a verified answer, and vouch for it as it then stands. Raises ValidationError.

    What is not given stays, with each source as its document now has it. So with nothing given, it settles a review.
    """
    index = _begin(fix.collection, cited or ())
    fix = Fix.objects.select_for_update().get(pk=fix.pk)
    cited = _current_sources(index, fix) if cited is None else cited
    fix.text = fix.text if text is None else text
    if not (fix.text or cited):
        raise ValidationError(_("An answer needs a text or a source."))
    dropped = set(fix.sources.exclude(document=None).values_list("document", flat=True))
    if not cited:  # its text may still be in their words
        fix.inherits = sorted(dropped.union(fix.inherits))
    fix.sources.all().delete()
    FixSource.objects.bulk_create(sources.anchor(index, fix, one) for one in cited)
    if questions:
        fix.wordings.filter(event=None).delete()
        add_wordings(index, fix, questions)
        fix.question = questions[0]
    fix.kind = Fix.Kind.WRITTEN if fix.text else Fix.Kind.QUOTE
    fix.user, fix.decided, fix.stale, fix.orphaned, fix.edits = user, timezone.now(), False, False, []
    fix.save()
    erasing.tidy(fix.collection_id)
    return fix


@transaction.atomic
def set_retired(fix: Fix, retired: bool) -> None:
    """A retired fix is kept, and serves nobody. One that is brought back is the latest word on its question."""
    races.hold(fix.collection_id)
    memory_queue.mark_stale(fix.collection_id)
    changes = {"retired": True} if retired else {"retired": False, "replaced_by": None, "decided": timezone.now()}
    Fix.objects.filter(pk=fix.pk).update(**changes)
    fix.refresh_from_db()


def _begin(collection: Collection, cited: Sequence[Cited]) -> Index:
    races.hold(collection.pk)
    if not (index := collection.live_index()):
        raise ValidationError(_("Add a document to the collection first."))
    if redaction.hold({one.passage.document for one in cited}):
        raise ValidationError(_("A source has just been deleted. Try again."))
    memory_queue.mark_stale(collection.pk, first_feedback=True)
    return index


def _current_sources(index: Index, fix: Fix) -> list[Cited]:
    """Those that are gone are left out."""
    corpus = PostgresCorpus(index, hidden_from(fix.collection.owner_id, fix.collection_id))
    now = ((source, sources.successor(index, corpus, source)) for source in fix.sources.all())
    return [
        Cited(passage, anchors.follow_words(source.quote, source.text, passage.text) or "")
        for source, passage in now
        if passage
    ]
