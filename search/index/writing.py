"""Put documents into an index and take them out. Slow work (`prepare`) happens before the transaction (`write`)."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from django.db.models import F

from search.core.vectors import Floats
from search.index import colbert, passage_versions
from search.index.chunking import Chunk, chunks
from search.index.parts import parts_of
from search.inference import store
from search.models import Collection, Document, Index, Passage, Run
from search.models.documents import Content

_BATCH = 128  # passages between reports of progress

_Known = dict[tuple[str, str], list[int]]  # a document's stored passages, by their context and text


@dataclass
class Prepared:
    """How a document's passages differ from those that the index has for its source."""

    kept: list[tuple[int, Chunk]] = field(default_factory=list)
    fresh: list[Chunk] = field(default_factory=list)
    vectors: list[Floats] = field(default_factory=list)  # of `fresh`
    token_vectors: list[bytes] = field(default_factory=list)  # of `fresh`, if the index has them
    stale: list[int] = field(default_factory=list)


def lock(collection_id: int) -> bool:
    """Take the turn to write to a collection, until the transaction ends. False if it has been deleted."""
    return bool(Collection.objects.select_for_update(no_key=True).filter(pk=collection_id).values_list("pk"))


def prepare(index: Index, contents: Sequence[Content], report: Callable[[float], None] | None = None) -> list[Prepared]:
    known: dict[str, _Known] = defaultdict(lambda: defaultdict(list))
    same = Document.objects.filter(collection=index.collection_id, source__in=[content.source for content in contents])
    existing = index.passages.filter(document__in=same).order_by("-start")
    for pk, source, context, text in existing.values_list("pk", "document__source", "context", "text"):
        known[source][context, text].append(pk)
    return prepare_against(index, contents, known, report)


def prepare_against(
    index: Index,
    contents: Sequence[Content],
    known: Mapping[str, _Known],
    report: Callable[[float], None] | None = None,
) -> list[Prepared]:
    """`known` is by source. It makes no query, so any thread can call it."""
    encoder, plans = store.encoder(index.encoder), []
    for content in contents:
        plan, unmatched = Prepared(), known.get(content.source, {})
        for chunk in chunks(content.title, content.text, content.parts, encoder.count, encoder.room):
            if twins := unmatched.get((chunk.context, chunk.text)):
                plan.kept.append((twins.pop(), chunk))
            else:
                plan.fresh.append(chunk)
        plan.stale = [pk for twins in unmatched.values() for pk in twins]
        plans.append(plan)

    waiting = [(plan, chunk) for plan in plans for chunk in plan.fresh]
    for start in range(0, len(waiting), _BATCH):
        if report and start:
            report(start / len(waiting))
        batch = waiting[start : start + _BATCH]
        texts = [chunk.indexed for _, chunk in batch]
        for (plan, _), vector in zip(batch, encoder.passages(texts), strict=True):
            plan.vectors.append(vector)
        if index.colbert:
            for (plan, _), packed in zip(batch, colbert.encode(index, texts), strict=True):
                plan.token_vectors.append(packed)
    return plans


def write(index: Index, plans: Sequence[tuple[Document, Prepared]]) -> None:
    """Call it in a transaction that holds `lock`."""

    def row(document: Document, chunk: Chunk, pk: int | None = None) -> Passage:
        fields = {name: getattr(chunk, name) for name in ("start", "text", "heading", "context", "parts")}
        return Passage(pk=pk, index=index, document=document, **fields)

    _remove(index, [pk for _, plan in plans for pk in plan.stale])
    moved = [row(document, chunk, pk) for document, plan in plans for pk, chunk in plan.kept]
    Passage.objects.bulk_update(moved, ["start", "heading", "parts"], batch_size=200)

    fresh = [row(document, chunk) for document, plan in plans for chunk in plan.fresh]
    Passage.objects.bulk_create(fresh, batch_size=500)
    vectors = [vector for _, plan in plans for vector in plan.vectors]
    token_vectors = [packed for _, plan in plans for packed in plan.token_vectors]
    for part in parts_of(index):
        part.add(index, fresh, token_vectors if part is colbert else vectors)
    _count(index, len(fresh))


def remove_documents(index: Index, documents: Sequence[int]) -> None:
    """Call it in a transaction that holds `lock`."""
    _remove(index, list(index.passages.filter(document__in=documents).values_list("pk", flat=True)))


def _remove(index: Index, passages: list[int]) -> None:
    if passages:
        for part in parts_of(index):
            part.remove(index, passages)
        _count(index, -len(passages))
        rows = Passage.objects.filter(pk__in=passages)
        passage_versions.discard(
            rows, Run.objects.filter(documents__overlap=list(set(rows.values_list("document", flat=True))))
        )


def _count(index: Index, passages: int) -> None:
    Index.objects.filter(pk=index.pk).update(
        passage_count=F("passage_count") + passages,
        changes=F("changes") + abs(passages),
        version=F("version") + 1,
    )
