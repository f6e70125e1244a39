"""A first start with indexes and exports of export format 1."""

import json
import shutil
from pathlib import Path

import pytest
from django.utils import timezone

from feedback import refresh
from feedback.models import LoggedQuery, Release
from feedback.releases import serving
from feedback.training import tuning
from search import startup
from search.index import choice, lifecycle
from search.index.corpus import PostgresCorpus
from search.inference import cache, export, store
from search.ingest import queue, worker
from tests.feedback.driving import edited, on, run_of
from tests.search.inference import tiny
from tests.search.samples import OFFICES, sources

QUESTION = "How many days of paid holiday are there?"


@pytest.fixture(autouse=True)
def _own_exports(settings, tmp_path, owner):
    stock = [store.fetch("encoder", choice.ENGLISH.encoder), store.fetch("reranker", choice.ENGLISH.reranker)]
    settings.WHETSTONE_MODELS = tmp_path / "models"
    settings.WHETSTONE_MODELS.mkdir()
    for folder in stock:
        (settings.WHETSTONE_MODELS / folder.name).symlink_to(folder)
    owner.last_login, owner.is_staff = timezone.now(), True


def export_in_format_1(name, folder, known_as=""):
    """For a model that declares no prompts, it had none."""
    folder.mkdir()
    export.export("encoder", name, folder, known_as)
    facts = json.loads((folder / "model.json").read_text())
    kept = {key: facts[key] for key in ("name", "window", "dimensions", "typed")}
    (folder / "model.json").write_text(json.dumps(kept | {"query_prompt": "", "passage_prompt": ""}))


@pytest.fixture
def old_collection(make_collection, tmp_path):
    def make(slug):
        name = tiny.encoder(tmp_path / slug)
        export_in_format_1(name, store.folder("encoder", name))
        collection = make_collection(OFFICES, slug=slug, encoder=name)
        store.folder("encoder", name).rename(store.folder("encoder", name, 1))
        return collection

    return make


def start(owner):
    store._encoder.cache_clear()
    cache.forget()
    startup.prepare(owner)
    for collection_id in queue.collections_with_work():
        worker.drain(collection_id, 600)
        refresh.refresh(collection_id)


def test_only_collections_whose_vectors_have_changed_are_indexed_again(old_collection, make_collection, owner, api):
    e5, plain, stock = old_collection("e5-small"), old_collection("plain"), make_collection(OFFICES)
    run = run_of(api, QUESTION, collection=e5.slug)
    edited(api, run, on(run, "leave", "pin"))
    before = [collection.live_index() for collection in (e5, plain, stock)]

    start(owner)

    index, encoder = e5.live_index(), store.encoder(e5.encoder)
    assert index != before[0] and [plain.live_index(), stock.live_index()] == before[1:]
    corpus = PostgresCorpus(index)
    (passage,) = corpus.passages([index.passages.first().pk])
    prefixed = store.encoder(plain.encoder).passages([f"passage: {passage.indexed}"])[0]  # it has the same weights
    assert corpus.vectors([passage.id])[passage.id] == pytest.approx(prefixed, abs=0.001)
    assert list(LoggedQuery.objects.get().vector) == pytest.approx(encoder.queries([QUESTION])[0], abs=0.001)
    assert not any(store.folder("encoder", collection.encoder, 1).exists() for collection in (e5, plain))
    start(owner)
    assert e5.live_index() == index


def test_a_stale_export_serves_until_its_original_can_be_fetched(old_collection, owner, ask, tmp_path):
    collection = old_collection("e5-small")
    old, away = collection.live_index(), Path(collection.encoder).rename(tmp_path / "away")
    start(owner)
    assert "could not be fetched" in queue.progress(collection).index_error
    assert collection.live_index() == old and sources(ask(collection, QUESTION))[0] == "leave"

    away.rename(collection.encoder)
    start(owner)
    assert collection.live_index() != old and not queue.progress(collection).index_error


def test_a_collections_refused_encoder_does_not_stop_the_start(make_collection, owner, tmp_path, caplog):
    collection, name = make_collection(OFFICES), tiny.unfaithful_encoder(tmp_path / "unfaithful")
    collection.indexes.update(encoder=name)  # as from a backup, on a machine with no export of it
    start(owner)
    assert "other results" in caplog.text and collection.live_index().encoder == choice.ENGLISH.encoder


@pytest.mark.parametrize("part", ["encoder", "query_encoder"])
def test_a_tuned_encoder_opens_and_serves_only_with_the_vectors_that_it_knows(
    old_collection, owner, ask, tmp_path, part
):
    collection, name = old_collection("e5-small"), tuning.new_name()
    export_in_format_1(collection.encoder, tmp_path / "tuned", known_as=name)
    store.keep(name, tmp_path / "tuned")
    release = Release.objects.create(
        collection=collection,
        number=1,
        state=Release.State.CHOSEN,
        chosen=timezone.now(),
        base_encoder=collection.encoder,
        base_reranker=choice.ENGLISH.reranker,
        encoder=name if part == "encoder" else collection.encoder,
        recipe_data={part: name},
    )
    if part == "encoder":
        lifecycle.reconsider(collection.pk)
        worker.drain(collection.pk, 600)
        shutil.rmtree(store.folder("encoder", name))  # as on another machine
    old = collection.live_index()
    assert serving.live(old) == release

    start(owner)

    assert store.encoder(name).dimensions == tiny.WIDTH and sources(ask(collection, QUESTION))[0] == "leave"
    index = collection.live_index()
    assert (index == old, serving.live(index)) == ((True, release) if part == "encoder" else (False, None))
    store.discard(name)
