"""Web results as documents: how they come in, who finds them, and when they go."""

import hashlib
from collections.abc import Sequence
from datetime import timedelta

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import transaction
from django.db.models import BigIntegerField, Count, Exists, Func, OuterRef
from django.utils import timezone

from search import limits, table_cache
from search.connectors.models import WebResult, WebSearch
from search.connectors.web.searxng import Result
from search.core.blocks import Block
from search.core.layout import lay_out
from search.index import writing
from search.inference import store
from search.ingest import actions
from search.models import Collection, Document, Index, Run

MOST = 5_000  # in a collection
FRESH_FOR = timedelta(days=90)  # a judged result, from when the web last gave it
_GRACE = timedelta(minutes=10)  # for a search that has not been saved yet


def is_on(collection: Collection) -> bool:
    return bool(settings.WHETSTONE_SEARXNG_URL) and _is_chosen(collection.pk)


@table_cache.cached(WebSearch)
def _is_chosen(collection_id: int) -> bool:
    return WebSearch.objects.filter(collection=collection_id).exists()


@table_cache.cached(WebResult)
def any_in(collection_id: int) -> bool:
    return WebResult.objects.filter(collection=collection_id).exists()


def concerning(collections: Sequence[int]) -> set[int]:
    """Those of them that have web search, or results of it."""
    searches, results = (model.objects.filter(collection=OuterRef("pk")) for model in (WebSearch, WebResult))
    return set(
        Collection.objects.filter(Exists(searches) | Exists(results), pk__in=collections).values_list("pk", flat=True)
    )


def add(index: Index, results: Sequence[Result]) -> set[int]:
    """Their documents. An excerpt is never changed, so that what has quoted or judged it stays true."""
    if not results:
        return set()
    foreign = float(store.encoder(index.encoder).multilingual)  # so that they never sway the choice of models
    wanted = {document.source: document for document in (_document(index, result, foreign) for result in results)}
    stored = Document.objects.filter(collection=index.collection_id, source__in=wanted)
    indexed = index.passages.filter(document__in=stored).values_list("document__source", flat=True)
    lacking = [wanted[source] for source in sorted(wanted.keys() - indexed)]
    plans = writing.prepare(index, lacking) if lacking else []
    with transaction.atomic():
        live = Index.objects.filter(pk=index.pk, state=Index.State.LIVE)
        if not (writing.lock(index.collection_id or 0) and live.exists()):
            return set()
        done = set(indexed.all())  # by another search, meanwhile
        new = [(document, plan) for document, plan in zip(lacking, plans, strict=True) if document.source not in done]
        upsert = {"unique_fields": ["collection", "source"], "update_fields": ["updated"]}
        Document.objects.bulk_create([document for document, _ in new], update_conflicts=True, **upsert)  # type: ignore[arg-type]
        if new:
            writing.write(index, new)
        marks = [WebResult(document=document, collection_id=document.collection_id) for document, _ in new]
        WebResult.objects.bulk_create(marks, ignore_conflicts=True)
        WebResult.objects.filter(document__in=stored).update(found=timezone.now())
        return set(stored.values_list("pk", flat=True))


def _document(index: Index, result: Result, foreign: float) -> Document:
    """One page gives different excerpts for different queries, and each is a document of its own."""
    mark = "#web-" + hashlib.sha256(f"{result.url}\n{result.title}\n{result.excerpt}".encode()).hexdigest()[:10]
    document = Document(source=result.url[: limits.SOURCE_CHARS - len(mark)] + mark, url=result.url, date=result.date)
    document.text, document.layout = lay_out([Block("text", result.excerpt)])
    document.title, document.characters, document.foreign = result.title, len(document.text), foreign
    document.collection_id = index.collection_id or 0
    return document


def hidden_in(run: Run) -> frozenset[int]:
    """The results of other searches, which would tell what other people have asked."""
    others = WebResult.objects.filter(collection=run.collection_id)
    if is_on(run.collection):
        others = others.exclude(judged=True, found__gt=timezone.now() - FRESH_FOR)
    if not (hidden := frozenset(others.values_list("pk", flat=True))):
        return hidden
    records = [run.record, *([run.parent.record] if run.parent else [])]
    hits = {hit.passage for record in records for search in record.searches for hit in search.hits}
    retrieved = Document.objects.filter(passages__in=hits).values_list("pk", flat=True)
    return hidden.difference(retrieved, *(record.documents for record in records))


def private(collection: Collection) -> frozenset[int]:
    """The results that no search but a private one lists. Training does not see them."""
    return frozenset(collection.web_results.exclude(_listed(learn=True)).values_list("pk", flat=True))


def note_feedback(run: Run, **_: object) -> None:
    judged = {passage.document for applied in run.record.edits for passage in applied.passages}
    if run.learn and judged and (run.is_federated or any_in(run.collection_id)):
        WebResult.objects.filter(pk__in=judged).update(judged=True)


def expire() -> None:
    """A result lasts while an answer lists it. Past the limit the oldest go, those with feedback last."""
    for collection_id, count in WebResult.objects.values_list("collection").annotate(Count("pk")):
        results = WebResult.objects.filter(collection=collection_id)
        with transaction.atomic():
            writing.lock(collection_id)
            unlisted = results.filter(~_listed(), found__lt=timezone.now() - _GRACE)
            doomed = list(unlisted.values_list("pk", flat=True))
            left = results.exclude(pk__in=doomed).order_by("judged", "found", "pk").values_list("pk", flat=True)
            if doomed := [*doomed, *left[: max(0, count - len(doomed) - MOST)]]:
                actions.delete_documents(collection_id, doomed)


def _listed(**by: bool) -> Exists:
    itself = Func(OuterRef("pk"), template="ARRAY[%(expressions)s]", output_field=ArrayField(BigIntegerField()))
    return Exists(Run.objects.filter(documents__contains=itself, **by))
