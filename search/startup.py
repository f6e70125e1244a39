"""What `whetstone up` does before it serves."""

import logging
from contextlib import suppress

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.db import transaction
from django.db.models import Q

from search.collections import actions as collections
from search.index import choice, lifecycle
from search.inference import store
from search.ingest import actions, intake
from search.messages import Problem
from search.models import Collection, Index
from search.models.collections import MANUAL
from search.runs import language_model

log = logging.getLogger(__name__)

# Its Chinese page is found by keywords, which spares a first start the multilingual models.
_MANUAL_SETTINGS = {"name": "Whetstone manual", "description": "How to use and run Whetstone.", "languages": "english"}
# Listed by name, so that the owner's own documents in that collection are never deleted.
_REMOVED_PAGES = [
    f"{MANUAL}/{name}.md"
    for name in ("agents", "debugging", "generator", "hard-questions", "language-models", "pipeline", "training")
]


def prepare(owner: User) -> None:
    """Fetch the models that searches will need, and bring the manual up to date."""
    for pair in {choice.configured(), *_in_use()}:
        _fetch("encoder", pair.encoder)
        _fetch("reranker", pair.reranker)
        if settings.WHETSTONE_PREFETCH or language_model.connected():  # its first answer's citations are checked
            store.fetch_entailment(choice.entailment_for(pair.reranker))
    for name in _colbert_in_use():
        _fetch("colbert", name)
    for collection_id in Index.objects.filter(state=Index.State.LIVE).values_list("collection", flat=True):
        lifecycle.reconsider(collection_id)  # settings, the index format or an encoder's vectors may have changed
    _add_manual(owner)


def warm() -> None:
    """Load the models of live indexes, so that the first search does not wait for them."""
    store.serving_requests.set()
    for pair in _in_use():
        try:
            store.encoder(pair.encoder)
            store.reranker(pair.reranker)
            if store.folder("nli", name := choice.entailment_for(pair.reranker)).exists():
                store.entailment(name)
        except Problem as problem:
            log.warning("%s", problem)
    for name in _colbert_in_use():
        try:
            store.colbert(name)
        except Problem as problem:
            log.warning("%s", problem)


def _fetch(kind: store.Kind, name: str) -> None:
    """A stale export is made again. If that fails it goes on serving, and the next start tries again."""
    stale = store.is_stale(kind, name)
    try:
        store.renew(kind, name)
    except Problem as problem:
        # A collection's own model is changed on the site, which must start for that.
        if not (stale or (isinstance(problem, store.Refused) and name not in choice.configured())):
            raise
        log.warning("%s", problem)
    else:
        if stale:
            lifecycle.retire(Index.objects.filter(Q(encoder=name) | Q(reranker=name), state=Index.State.FAILED))


def _in_use() -> set[choice.Pair]:
    return {choice.pair_of(index) for index in Index.objects.filter(state=Index.State.LIVE)}


def _colbert_in_use() -> set[str]:
    return set(Index.objects.filter(state=Index.State.LIVE).exclude(colbert="").values_list("colbert", flat=True))


@transaction.atomic
def _add_manual(owner: User) -> None:
    """Added until the owner first signs in, so that it can be deleted for good. It follows the installed version."""
    pages = {f"{MANUAL}/{path.name}": path.read_bytes() for path in sorted(settings.WHETSTONE_MANUAL.glob("*.md"))}
    manual = Collection.objects.filter(slug=MANUAL).first()
    if manual is None and owner.last_login is None:
        manual = collections.create(owner, MANUAL, **_MANUAL_SETTINGS)
    elif manual is None or manual.owner != owner or not manual.documents.filter(source__in=pages).exists():
        return
    if removed := list(manual.documents.filter(source__in=_REMOVED_PAGES).values_list("pk", flat=True)):
        actions.delete_documents(manual.pk, removed)
    for document in manual.documents.filter(source__in=pages).exclude(file="").only("source", "file"):
        with suppress(FileNotFoundError), document.file.open("rb") as file:
            if file.read() == pages[document.source]:
                del pages[document.source]
    actions.submit(manual, [intake.from_file(ContentFile(data, source), source) for source, data in pages.items()])
