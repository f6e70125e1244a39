"""A collection's shared fixes, as its owners read and search them."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from django.db.models import BooleanField, ExpressionWrapper, Prefetch, Q, QuerySet

from feedback.fixes.wordings import OWN
from feedback.models import Fix, FixSource, Wording
from search.core.conversation import own_words
from search.core.fixes import VERIFIED_KINDS
from search.models import Collection, Document

ALL = "all"
_CURRENT = Q(retired=False, replaced_by=None)
STATES: dict[str, Q] = {
    "": _CURRENT,
    Fix.State.IN_FORCE: _CURRENT & Q(stale=False),
    Fix.State.NEEDS_REVIEW: _CURRENT & Q(stale=True),
    Fix.State.RETIRED: Q(retired=True),
    Fix.State.REPLACED: Q(retired=False, replaced_by__isnull=False),
    ALL: Q(),
}
WORDS = 20  # of a search
_BATCH = 200


def answers(collection: Collection, words: str = "", state: str = "") -> QuerySet[Fix]:
    return _narrowed(Fix.objects.verified(), collection, words, state)


def other_fixes(collection: Collection, words: str = "", state: str = "") -> QuerySet[Fix]:
    return _narrowed(Fix.objects.curated().exclude(kind__in=VERIFIED_KINDS), collection, words, state)


def questions_of(fix: Fix) -> list[str]:
    """The one that is shown comes first. Those learned from feedback belong to the people who gave it."""
    own = [" ".join(one.topic.text.split()) for one in fix.wordings.all() if one.fits and not one.event_id]
    shown = " ".join(fix.question.split())
    return sorted(own, key=lambda question: own_words(question) != shown) or [shown]


def named_source(source: FixSource) -> dict[str, str]:
    """Of a fix from this module. A withdrawn document's words are hidden from everyone."""
    if source.withdrawn:  # type: ignore[attr-defined]
        return {"source": source.name, "text": "", "quote": ""}
    return {"source": source.name, "text": source.text, "quote": source.quote}


def as_json(fixes: Iterable[Fix]) -> Iterator[dict[str, Any]]:
    """Each can be imported again."""
    rows = fixes.iterator(_BATCH) if isinstance(fixes, QuerySet) else iter(fixes)
    while batch := list(islice(rows, _BATCH)):
        inherited = Document.objects.filter(pk__in={pk for fix in batch for pk in fix.inherits})
        names = dict(inherited.values_list("pk", "source"))
        yield from (_as_json(fix, sorted(names[pk] for pk in fix.inherits if pk in names)) for fix in batch)


def _as_json(fix: Fix, inherits: list[str]) -> dict[str, Any]:
    (question, *wordings), sources = questions_of(fix), [named_source(source) for source in fix.sources.all()]
    is_lacking = fix.state == Fix.State.IN_FORCE and not all(source["text"] for source in sources)
    return {
        "id": fix.pk,
        "question": question,
        "wordings": wordings,
        "kind": str(fix.kind),
        "text": fix.text,
        "source": sources[0]["source"] if sources else "",
        "quote": sources[0]["quote"] or sources[0]["text"] if sources else "",
        "sources": sources,
        "inherits": inherits,
        "state": (Fix.State.NEEDS_REVIEW if is_lacking else fix.state).value,
        "orphaned": fix.orphaned,
        "author": fix.user and fix.user.username,
        "date": fix.decided.isoformat(timespec="seconds"),
        "served": fix.served,
    }


def _narrowed(fixes: QuerySet[Fix], collection: Collection, words: str, state: str) -> QuerySet[Fix]:
    wordings = Wording.objects.filter(OWN, collection=collection)
    sources = FixSource.objects.filter(fix__collection=collection)
    for word in words.split()[:WORDS]:
        quoting = Q(text__icontains=word, document__withdrawn=None)
        fixes = fixes.filter(
            Q(text__icontains=word)
            | Q(user__username__iexact=word)
            | Q(pk__in=wordings.filter(topic__text__icontains=word).values("fix"))
            | Q(pk__in=sources.filter(quoting | Q(name__icontains=word)).values("fix"))
        )
    withdrawn = ExpressionWrapper(Q(document__withdrawn__isnull=False), BooleanField())
    return (
        fixes.filter(STATES[state], collection=collection)
        .select_related("user")
        .prefetch_related(
            Prefetch("sources", FixSource.objects.annotate(withdrawn=withdrawn)),
            Prefetch("wordings", wordings.select_related("topic").defer("topic__vector").order_by("pk")),
        )
    )
