from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from search import startup
from search.collections import actions as collections
from search.index import choice, lifecycle
from search.ingest import actions, intake, queue, worker
from search.models import Index, Passage
from tests.search.samples import CHINESE, OFFICES, delete_document, sources


@pytest.fixture
def operator(owner):
    owner.is_staff = True
    return owner


@pytest.fixture(scope="module")
def narrow_encoder(tmp_path_factory):
    """A real model of another dimension, in a folder."""
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Dense

    model = SentenceTransformer(choice.ENGLISH.encoder, device="cpu")
    model.append(Dense(384, 96))
    folder = tmp_path_factory.mktemp("narrow")
    model.save(str(folder))
    return str(folder)


def test_chinese_documents_bring_in_the_multilingual_models(make_collection, add, ask):
    collection = make_collection(OFFICES)
    assert choice.pair_of(collection.live_index()) == choice.ENGLISH
    add(collection, CHINESE)
    assert choice.pair_of(collection.live_index()) == choice.MULTILINGUAL
    assert collection.live_index().passages.values("document").distinct().count() == 6
    assert "林秀兰" in ask(collection, "青山茶厂的厂长是谁？").record.answer
    assert "27 days" in ask(collection, "员工每年有多少天带薪假期？").record.answer


def test_the_old_index_serves_until_one_of_another_dimension_is_whole(
    make_collection, operator, narrow_encoder, ask, settings, tmp_path
):
    collection = make_collection(OFFICES)
    old = collection.live_index()
    for kind, name in zip(("encoder", "reranker"), choice.ENGLISH, strict=True):
        exported = lifecycle.store.fetch(kind, name)
        (tmp_path / exported.name).symlink_to(exported)
    settings.WHETSTONE_MODELS = tmp_path

    collections.update(collection, operator, encoder=narrow_encoder)
    assert queue.progress(collection).fetching
    lifecycle.build_some(collection.indexes.get(state="building"))
    assert (queue.progress(collection).pending, queue.progress(collection).fetching) == (1, False)
    assert ask(collection, "paid holiday").release == old.release

    # These arrive after the new index has taken in the earlier versions.
    actions.submit(collection, [intake.from_record({"source": "leave", "text": "Holiday is now 30 days."}, "")])
    delete_document(collection.documents.get(source="bergen"))
    worker.drain(collection.pk, 600)
    new = collection.live_index()
    assert (new.dimensions, new.passage_count, queue.progress(collection).pending) == (96, 3, 0)
    run = ask(collection, "How many days is the holiday?")
    assert run.release == new.release != old.release and "30 days" in run.record.answer and "bergen" not in sources(run)


def test_a_model_that_cannot_be_fetched_names_the_remedy_and_loses_nothing(make_collection, operator, ask, tmp_path):
    collection = make_collection(OFFICES)
    collections.update(collection, operator, reranker=str(tmp_path / "no" / "such" / "model"))
    worker.drain(collection.pk, 600)
    progress = queue.progress(collection)
    assert (
        progress.pending == 0
        and "could not be fetched" in progress.index_error
        and "HF_ENDPOINT" in progress.index_error
    )
    assert sources(ask(collection, "paid holiday"))[0] == "leave"

    collections.update(collection, operator, reranker="")
    assert queue.progress(collection).index_error == ""


def test_another_reranker_joins_the_live_index_without_embedding_anything(make_collection, operator):
    collection = make_collection(OFFICES)
    old = collection.live_index()
    collections.update(collection, operator, reranker=choice.MULTILINGUAL.reranker)
    worker.drain(collection.pk, 600)
    new = collection.live_index()
    assert (new.pk, new.reranker) == (old.pk, choice.MULTILINGUAL.reranker) and new.release != old.release
    assert queue.progress(collection).pending == 0


def test_an_index_of_an_older_format_is_rebuilt_at_the_next_start(make_collection, owner):
    collection = make_collection(OFFICES)
    collection.indexes.update(format=lifecycle.FORMAT - 1)
    owner.last_login = timezone.now()
    startup.prepare(owner)
    worker.drain(collection.pk, 600)
    assert (collection.live_index().format, collection.live_index().passage_count) == (lifecycle.FORMAT, 4)


def test_a_build_that_keeps_killing_its_worker_is_given_up(make_collection, add):
    collection = make_collection(OFFICES[:1])
    actions.reindex(collection)
    collection.indexes.filter(state="building").update(interruptions=worker.MOST_INTERRUPTIONS)
    add(collection, OFFICES[1:])
    progress = queue.progress(collection)
    assert (progress.documents, progress.pending) == (4, 0) and "again and again" in progress.index_error


def test_tuning_counts_as_pending_until_it_has_ended(make_collection, add, monkeypatch):
    collection, measure, pending = make_collection(OFFICES[:1]), lifecycle.calibration.measure, []

    def watched(*arguments):
        pending.append(queue.progress(collection).pending)
        return measure(*arguments)

    monkeypatch.setattr(lifecycle.calibration, "measure", watched)
    add(collection, OFFICES[1:])
    assert pending == [1] and queue.progress(collection).pending == 0


def test_a_deleted_collection_leaves_no_rows_or_tables(make_collection, ask):
    collection = make_collection(OFFICES)
    ask(collection, "paid holiday")
    name = f"search_ix{collection.live_index().pk}_vectors"
    assert name in connection.introspection.table_names()
    collections.delete(collection)
    assert not Passage.objects.exists()
    Index.objects.update(retired=timezone.now() - timedelta(minutes=2))
    lifecycle.drop_retired()
    assert not Index.objects.exists() and name not in connection.introspection.table_names()
