"""A fix's sources, followed through changes of their documents."""

from collections.abc import Sequence, Set
from typing import NamedTuple

from django.db import transaction
from django.db.models import BigIntegerField, Count, F, Func, Max, Q, Value
from django.db.models.functions import Cast

from feedback.models import Fix, FixSource
from search import redaction
from search.core import anchors
from search.core.corpus import Corpus
from search.core.fixes import VERIFIED_KINDS
from search.core.passage import Passage
from search.index.corpus import PostgresCorpus
from search.models import Document, Index, PassageAlias
from search.models.restrictions import hidden_from, restricted_among
from search.text.values import values


class Cited(NamedTuple):
    passage: Passage
    quote: str = ""  # the chosen words, if they are not all of its text


def anchor(index: Index, fix: Fix, cited: Cited) -> FixSource:
    """Unsaved. The passage may be from a run that is older than its document."""
    passage = cited.passage
    source = FixSource(fix=fix, document_id=passage.document, name=passage.source, quote=cited.quote)
    source.passage, source.text = passage.id, passage.text
    of_document = index.passages.filter(document=passage.document)
    now = of_document.aggregate(
        newest=Max("pk"), version=Max("document__updated"), same=Count("pk", filter=Q(pk=passage.id))
    )
    if now["same"]:
        source.newest, source.version = now["newest"], now["version"]
    return source


def documents_of(fixes: Sequence[int]) -> set[int]:
    """Those that the fixes cite."""
    return set(FixSource.objects.filter(fix__in=fixes).exclude(document=None).values_list("document", flat=True))


def answer_of(fix: Fix, cited: Sequence[Cited]) -> str:
    """The words that a fix answers with. An exclusion or a plan has none."""
    if fix.kind == Fix.Kind.EXCLUSION:
        return ""
    return fix.text or "\n".join(one.quote or one.passage.indexed for one in cited)


def is_restricted(fix: Fix) -> bool:
    """Whether a document that it cites or inherits keeps it from some reader."""
    return bool(restricted_among(fix.collection_id, documents_of([fix.pk]).union(fix.inherits)))


def locate(index: Index, corpus: Corpus, fix: Fix) -> list[Cited] | None:
    """Its sources as they are now. None if one is gone or hidden, or if a written answer's has changed."""
    located = [_locate(index, corpus, source, fix) for source in fix.sources.all()]
    return None if None in located or fix.orphaned else list(filter(None, located))


def successor(index: Index, corpus: Corpus, source: FixSource) -> Passage | None:
    """The passage that the source has become, however much it has changed."""
    if same := corpus.passages([source.passage]):
        return same[0]
    later = index.passages.filter(document=source.document_id or 0, pk__gt=source.newest)
    found = anchors.find_edited(_as_last_read(source), dict(later.values_list("pk", "text")))
    return next(iter(corpus.passages([found] if found else [])), None)


def _locate(index: Index, corpus: Corpus, source: FixSource, fix: Fix) -> Cited | None:
    if not (passage := successor(index, corpus, source)):
        return None
    if passage.text == source.text:
        return Cited(passage, source.quote)
    if fix.kind == Fix.Kind.WRITTEN:
        misread = _figures(source.text) - _figures(passage.text)
        if not _is_only_read_again(source, passage) or misread & _figures(fix.text):
            return None
    quote = source.quote and anchors.follow_words(source.quote, source.text, passage.text)
    return None if quote is None else Cited(passage, quote)


def _figures(text: str) -> set[str]:
    return {value.text for value in values(text) if value.kind == "number"}


def _as_last_read(source: FixSource) -> str:
    alias = PassageAlias.objects.filter(document=source.document_id or 0, former=source.text).first()
    return alias.current if alias else source.text


def _is_only_read_again(source: FixSource, passage: Passage) -> bool:
    same_file = source.version and Document.objects.filter(pk=passage.document, updated=source.version).exists()
    return bool(same_file) or passage.text == _as_last_read(source)


def follow(index: Index) -> None:
    """Store where each fix's sources are now, and mark for review the fixes that have lost one."""
    assert index.collection
    corpus = PostgresCorpus(index, hidden_from(index.collection.owner_id, index.collection.pk))
    fixes = Fix.objects.filter(collection=index.collection)
    changed = FixSource.objects.filter(fix__in=fixes).exclude(
        version=F("document__updated"), document__withdrawn=None, passage__in=index.passages.values("pk")
    )
    doubtful = fixes.filter(pk__in=changed.values("fix")) | fixes.filter(stale=True)
    for fix in doubtful.prefetch_related("sources"):
        _store_places(index, fix, locate(index, corpus, fix))


@transaction.atomic
def _store_places(index: Index, fix: Fix, located: Sequence[Cited] | None) -> None:
    if redaction.hold({cited.passage.document for cited in located or ()}):
        return  # `forget` has dealt with it
    unchanged = Fix.objects.filter(pk=fix.pk, decided=fix.decided, orphaned=fix.orphaned)  # since it was read
    if unchanged.update(stale=located is None) and located:
        for source, cited in zip(fix.sources.all(), located, strict=True):
            now = anchor(index, fix, cited)
            fields = ("name", "passage", "text", "quote", "version", "newest")
            FixSource.objects.filter(pk=source.pk).update(**{name: getattr(now, name) for name in fields})


def forget(collection_id: int, documents: Sequence[int], restricted: Set[int]) -> None:
    """For documents that are being deleted. Their words go. A verified answer stays, for an owner to review."""
    fixes = Fix.objects.filter(collection=collection_id)
    lost = FixSource.objects.filter(document__in=documents)
    citing, heirs = fixes.filter(pk__in=lost.values("fix")), fixes.filter(inherits__overlap=list(restricted))
    (citing | heirs).exclude(shared=True, kind__in=VERIFIED_KINDS).delete()
    citing.update(stale=True)
    heirs.update(stale=True, orphaned=True)
    fixes.filter(kind=Fix.Kind.WRITTEN, pk__in=lost.filter(document__in=restricted).values("fix")).update(orphaned=True)
    lost.update(document=None, passage=0, text="", quote="")
    inherited = {
        pk for ids in fixes.filter(inherits__overlap=documents).values_list("inherits", flat=True) for pk in ids
    }
    for pk in inherited.intersection(documents):
        fixes.filter(inherits__contains=[pk]).update(
            inherits=Func("inherits", Cast(Value(pk), BigIntegerField()), function="array_remove")
        )
