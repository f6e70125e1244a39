import threading
from types import SimpleNamespace

import pytest

from search.index import batching, dense
from search.inference.runtime import OnnxEncoder
from search.ingest import actions, intake, prefetch, worker

PARCELS = [{"source": f"parcel{at}", "text": f"Parcel {at} left at dawn."} for at in range(9)]
TEXTS = [parcel["text"] for parcel in PARCELS]


@pytest.fixture
def embedded(monkeypatch):
    """Each passage that is embedded, with whether it was prefetched. A batch is two documents."""
    seen, passages = [], OnnxEncoder.passages

    def watched(self, texts):
        if "Poison." in texts:
            raise MemoryError
        seen.extend((text, threading.current_thread().name.startswith("prefetch")) for text in texts)
        return passages(self, texts)

    monkeypatch.setattr(batching, "BATCH_DOCUMENTS", 2)
    monkeypatch.setattr(OnnxEncoder, "passages", watched)
    return seen


def submit(collection, documents):
    actions.submit(collection, [intake.from_record(document, "test") for document in documents])


def vectors(collection):
    index = collection.live_index()
    rows = list(index.passages.values_list("pk", "document__source", "text"))
    by_passage = dense.vectors(index, [pk for pk, _, _ in rows])
    return {(source, text): by_passage[pk].tolist() for pk, source, text in rows}


def test_later_batches_are_embedded_ahead_and_once_with_the_same_result(make_collection, embedded, monkeypatch):
    ahead = make_collection(PARCELS)
    assert sorted(embedded) == [(text, at >= 2) for at, text in enumerate(TEXTS)]
    monkeypatch.setattr(batching, "BATCH_DOCUMENTS", 100)
    assert vectors(ahead) == vectors(make_collection(PARCELS, slug="plain"))


def test_known_documents_are_not_embedded_again(make_collection, add, embedded):
    collection = make_collection(PARCELS[3:])
    embedded.clear()
    add(collection, PARCELS)
    assert sorted(text for text, _ in embedded) == TEXTS[:3]


def test_a_prefetched_job_can_be_replaced_or_cancelled(make_collection, embedded):
    collection = make_collection()
    submit(collection, PARCELS)

    def interfere():
        if collection.documents.count() == 2:
            submit(collection, [{"source": "parcel2", "text": "It never left."}])
            actions.dismiss(collection, collection.jobs.filter(source="parcel3"))

    worker.drain(collection.pk, 600, interfere)
    assert (TEXTS[2], True) in embedded
    assert {text for _, text in vectors(collection)} == {*TEXTS[:2], "It never left.", *TEXTS[4:]}


def test_an_error_in_a_prefetched_batch_fails_only_its_cause(make_collection, embedded):
    collection = make_collection([*PARCELS[:4], {"source": "bad", "text": "Poison."}, *PARCELS[4:]])
    assert [job.source for job in collection.jobs.filter(status="failed")] == ["bad"]
    assert {text for _, text in vectors(collection)} == set(TEXTS)


def test_a_turn_ends_with_what_it_has_prefetched(make_collection, embedded, monkeypatch):
    collection = make_collection()
    submit(collection, PARCELS)
    clock = SimpleNamespace(monotonic=lambda: collection.documents.count())
    for module in (worker, prefetch):
        monkeypatch.setattr(module, "time", clock)
    worker.drain(collection.pk, 1)
    assert collection.documents.count() == len(embedded) == 6
