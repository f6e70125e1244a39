from datetime import timedelta

import pytest

from search import lulls
from search.index import sentences, tables
from search.inference import cache
from search.inference.remote_encoder import PREFIX
from search.inference.runtime import OnnxEncoder
from search.ingest import actions, intake, sentence_embedding
from search.ingest.sentence_embedding import embed
from search.messages import Problem
from tests.search.samples import OFFICES, delete_document

HOLIDAY = "How many days of paid holiday do staff get?"


@pytest.fixture
def notes(make_collection, monkeypatch):
    monkeypatch.setattr(lulls, "LULL", timedelta())
    return make_collection(OFFICES)


@pytest.fixture
def embedded(notes, monkeypatch):
    seen, passages = [], OnnxEncoder.passages
    monkeypatch.setattr(OnnxEncoder, "passages", lambda self, texts: seen.extend(texts) or passages(self, texts))
    return seen


def stored(collection):
    return {pk for (pk,) in tables.execute(collection.live_index(), "SELECT passage FROM {sentences}")}


def test_a_search_then_embeds_no_sentence_and_answers_the_same(notes, ask, embedded):
    cache.forget()
    before = ask(notes, HOLIDAY).record
    assert embedded and list(embed.due()) == [notes.pk]
    assert embed(notes.pk, 600) and not embed.due()
    cache.forget()
    embedded.clear()
    after = ask(notes, HOLIDAY).record
    assert (after.sentences, after.confidence, embedded) == (before.sentences, before.confidence, [])


def test_they_follow_the_documents(notes, add, embedded):
    embed(notes.pk, 600)
    add(notes, [{"source": "leave", "text": "Staff get 31 days. Ask first."}])
    delete_document(notes.documents.get(source="bergen"))
    present = set(notes.live_index().passages.values_list("pk", flat=True))
    assert stored(notes) < present
    embedded.clear()
    embed(notes.pk, 600)
    assert (stored(notes), embedded) == (present, ["Staff get 31 days.", "Ask first."])


def test_a_document_that_is_deleted_meanwhile_leaves_no_vector(notes, monkeypatch):
    store = sentences.store

    def after_a_deletion(*arguments):
        delete_document(notes.documents.get(source="bergen"))
        store(*arguments)

    monkeypatch.setattr(sentences, "store", after_a_deletion)
    embed(notes.pk, 600)
    assert stored(notes) == set(notes.live_index().passages.values_list("pk", flat=True))


def test_it_gives_way_to_searches_and_to_ingestion(notes, ask, monkeypatch):
    monkeypatch.setattr(lulls, "LULL", timedelta(hours=1))
    ask(notes, HOLIDAY)
    assert embed(notes.pk, 600) is False and not stored(notes)
    actions.submit(notes, [intake.from_record({"source": "new", "text": "It is new."}, "test")])
    assert not embed.due()


def test_a_large_index_and_an_embedding_server_are_spared(notes, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(sentence_embedding, "MOST_PASSAGES", len(OFFICES) - 1)
        assert not embed.due()
    notes.indexes.update(encoder=f"{PREFIX}one")
    assert not embed.due()


def test_an_encoder_that_fails_is_not_tried_again_and_again(notes, monkeypatch):
    def missing(name):
        raise Problem("The model is gone.")

    monkeypatch.setattr(sentence_embedding.store, "encoder", missing)
    embed(notes.pk, 600)
    assert not embed.due() and not stored(notes)
