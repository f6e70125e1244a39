"""The job that embeds a small index's sentences while nobody searches or adds documents. Nobody waits for it."""

import time

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet

from search import jobs, lulls
from search.index import sentences, writing
from search.index.corpus import PostgresCorpus
from search.inference import store
from search.inference.remote_encoder import PREFIX
from search.messages import Problem
from search.models import Index, Job
from search.models.collections import MANUAL
from search.pipeline.quotes import quotes_in

MOST_PASSAGES = 5_000  # of an index. A passage's sentences take about 5 KB
_MOST_SENTENCES = 16  # of a passage, which can be many rows of a table
_BATCH = 8  # passages


def _waiting() -> QuerySet[Index]:
    """An embedding server may charge for each text, so it is sent only those that a search needs."""
    adding = Job.objects.filter(collection=OuterRef("collection"), status__in=Job.PENDING)
    small = Index.objects.filter(state=Index.State.LIVE, passage_count__lte=MOST_PASSAGES, collection__isnull=False)
    changed = small.filter(~Exists(adding), sentences_version__lt=F("version"))
    return changed.exclude(encoder__startswith=PREFIX).exclude(collection__slug=MANUAL)


def _give_up(collection_id: int, _problem: Problem) -> bool:
    """Until the index changes again."""
    _waiting().filter(collection=collection_id).update(sentences_version=F("version"))
    return True


@jobs.job_kind(
    "search.tasks.embed_sentences",
    jobs.Lock.SENTENCES,
    due=lambda: _waiting().values_list("collection", flat=True),
    give_up=_give_up,
    exclusive=True,
    priority=jobs.LOWEST_PRIORITY,
)
def embed(collection_id: int, seconds: float) -> bool:
    """False if it has given way to searches."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and (index := _waiting().filter(collection=collection_id).first()):
        if lulls.is_searching():
            return False
        if lacking := sentences.lacking(index, _BATCH):
            _embed(index, collection_id, lacking)
        else:
            Index.objects.filter(pk=index.pk).update(sentences_version=index.version)
    return True


def _embed(index: Index, collection_id: int, passages: list[int]) -> None:
    quotes = [quote for one in PostgresCorpus(index).passages(passages) for quote in quotes_in(one)[:_MOST_SENTENCES]]
    vectors = store.encoder(index.encoder).passages([quote.text for quote in quotes])
    with transaction.atomic():
        if writing.lock(collection_id):
            sentences.store(index, passages, dict(zip(quotes, vectors, strict=True)))
