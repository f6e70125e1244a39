"""What owners do to fixes outside a run: add, change, review and retire them."""

from collections.abc import Collection as Many
from collections.abc import Iterable, Sequence

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from feedback import memory_queue
from feedback.fixes import drafts, saving, sources
from feedback.fixes.sources import Cited
from feedback.fixes.wordings import OWN, add_wordings, learned, vetoes
from feedback.log import erasing
from feedback.memory.similarity import wording_key
from feedback.models import Fix, FixSource, InboxEntry, Wording
from search import limits, races, redaction
from search.core import anchors
from search.core.conversation import MARK, own_words
from search.index.corpus import PostgresCorpus
from search.models import Collection, Index
from search.models.restrictions import hidden_from
from search.text.strings import clean


@transaction.atomic
def add(
    user: User,
    collection: Collection,
    questions: Sequence[str],
    text: str,
    cited: Sequence[Cited],
    inherits: Sequence[int] = (),
) -> Fix:
    """A verified answer: the text, or else the cited words. The first question is shown. Raises ValidationError."""
    questions, text = valid_questions(questions), valid_text(text, cited)
    index = begin(collection, {*inherits, *(one.passage.document for one in cited)})
    return saving.save(index, new_answer(user, collection, questions[0], text, inherits), questions, cited)


def new_answer(user: User, collection: Collection, question: str, text: str, inherits: Iterable[int]) -> Fix:
    fix = Fix(collection=collection, user=user, shared=True, question=own_words(question), text=text)
    fix.kind, fix.inherits = Fix.Kind.WRITTEN if text else Fix.Kind.QUOTE, sorted(inherits)
    return fix


@transaction.atomic
def revise(
    user: User,
    fix: Fix,
    questions: Sequence[str] | None = None,
    text: str | None = None,
    cited: Sequence[Cited] | None = None,
    inherits: Sequence[int] | None = None,
) -> Fix:
    """Change a verified answer, and vouch for it as it then stands. Raises ValidationError.

    What is not given stays, with each source as its document now has it. So with nothing given, it settles a review.
    A text may still be in the words of a source that it loses, so it inherits that, unless `inherits` is given.
    """
    documents = sources.documents_of([fix.pk]) if cited is None else {one.passage.document for one in cited}
    index = begin(fix.collection, documents.union(inherits or ()))
    fix = Fix.objects.select_for_update().get(pk=fix.pk)
    if cited is None:
        cited = [now for _was, now in sources_now(fix) if now]
    fix.text = valid_text(fix.text if text is None else text, cited)
    if inherits is None:
        before = set(fix.sources.exclude(document=None).values_list("document", flat=True)) if fix.text else set()
        inherits = [*fix.inherits, *before.difference(one.passage.document for one in cited)]
    fix.inherits = sorted(set(inherits))
    fix.sources.all().delete()
    FixSource.objects.bulk_create(sources.anchor(index, fix, one) for one in cited)
    if questions is not None:
        _reword(index, fix, valid_questions(questions))
    _unlearn(vetoes().filter(fix=fix))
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
    stored = Fix.objects.filter(pk=fix.pk)
    if retired:
        stored.update(retired=True)
    elif not stored.current().exists():
        stored.update(retired=False, replaced_by=None, decided=timezone.now())
        if stored.verified().exists():
            rivals = _rivals(fix, fix.wordings.filter(OWN).values_list("key", flat=True))
            Fix.objects.filter(pk__in=rivals.values("fix")).update(replaced_by=fix)
    fix.refresh_from_db()


@transaction.atomic
def remove_learned(fix: Fix, key: str) -> None:
    """Forget what the fix has learned of that wording, for or against."""
    races.hold(fix.collection_id)
    memory_queue.mark_stale(fix.collection_id)
    _unlearn(learned(fix).filter(key=key))
    erasing.tidy(fix.collection_id)


def sources_now(fix: Fix) -> list[tuple[FixSource, Cited | None]]:
    """Each with what it has become, unless it is gone."""
    if not (index := fix.collection.live_index()):
        return [(source, None) for source in fix.sources.all()]
    corpus = PostgresCorpus(index, hidden_from(fix.collection.owner_id, fix.collection_id))
    now = ((source, sources.successor(index, corpus, source)) for source in fix.sources.all())
    return [
        (was, Cited(passage, anchors.follow_words(was.quote, was.text, passage.text) or "") if passage else None)
        for was, passage in now
    ]


def valid_questions(questions: Iterable[str]) -> list[str]:
    """Each on one line, and once. A follow-up's earlier questions have the limit on length to themselves."""
    by_key: dict[str, str] = {}
    for question in filter(None, (" ".join(clean(question).split()) for question in questions)):
        if max(map(len, question.rpartition(MARK))) > limits.QUESTION_CHARS:
            message = _("A question can have at most %(limit)s characters.") % {"limit": limits.QUESTION_CHARS}
            raise ValidationError({"wordings" if by_key else "question": message})
        by_key.setdefault(wording_key(question), question)
    if not by_key:
        raise ValidationError({"question": _("Give the question.")})
    if len(by_key) > limits.WORDINGS_PER_ANSWER:
        message = _("An answer can have at most %(limit)s wordings.") % {"limit": limits.WORDINGS_PER_ANSWER}
        raise ValidationError({"wordings": message})
    return list(by_key.values())


def valid_text(text: str, cited: Many[object]) -> str:
    if not ((text := clean(text).strip()) or cited):
        raise ValidationError({"text": _("An answer needs a text or a source.")})
    if len(text) > limits.ANSWER_CHARS:
        message = _("An answer can have at most %(limit)s characters.") % {"limit": limits.ANSWER_CHARS}
        raise ValidationError({"text": message})
    if len(cited) > limits.SOURCES_PER_ANSWER:
        raise drafts.too_many_sources()
    return text


def live_index(collection: Collection) -> Index:
    if not (index := collection.live_index()):
        raise ValidationError(_("Add a document to the collection first."))
    return index


def begin(collection: Collection, documents: set[int]) -> Index:
    """Take the locks for writing fixes that name the documents."""
    races.hold(collection.pk)
    index = live_index(collection)
    if redaction.hold(documents):
        raise ValidationError(_("A source has just been deleted. Try again."))
    memory_queue.mark_stale(collection.pk, first_feedback=True)
    return index


def _unlearn(wordings: QuerySet[Wording]) -> None:
    InboxEntry.objects.filter(reason=InboxEntry.Reason.REJECTED, event__in=wordings.values("event")).delete()
    wordings.delete()


def _reword(index: Index, fix: Fix, questions: Sequence[str]) -> None:
    own = fix.wordings.filter(OWN)
    if taken := _rivals(fix, set(map(wording_key, questions)).difference(own.values_list("key", flat=True))).first():
        message = _("“%(question)s” has another verified answer. Take it out of that one first, or retire it.")
        raise ValidationError({"wordings": message % {"question": taken.topic.text}})
    own.delete()
    add_wordings(index, fix, questions)
    fix.question = own_words(questions[0])


def _rivals(fix: Fix, keys: Iterable[str]) -> QuerySet[Wording]:
    """The same wordings, of other verified answers."""
    others = Fix.objects.verified().current().exclude(pk=fix.pk)
    return Wording.objects.filter(OWN, collection=fix.collection_id, key__in=list(keys), fix__in=others)
