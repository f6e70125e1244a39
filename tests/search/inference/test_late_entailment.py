"""The entailment model is no part of the first start, and no request waits for its download."""

import threading

import pytest

from feedback.refresh import refresh
from search import startup
from search.index import choice
from search.inference import store
from search.ingest import worker
from search.models import Collection


@pytest.fixture
def download(settings, monkeypatch, tmp_path):
    """Of an entailment model that this machine lacks. It lasts until the test ends."""
    settings.WHETSTONE_PREFETCH, settings.WHETSTONE_ENTAILMENT = False, str(tmp_path)
    started, ended = threading.Event(), threading.Event()

    def fetch(name):
        started.set()
        if threading.current_thread() is not threading.main_thread():
            ended.wait()

    monkeypatch.setattr(store, "fetch_entailment", fetch)
    monkeypatch.setattr(store, "serving_requests", threading.Event())
    yield started
    ended.set()


@pytest.fixture
def manual(settings, tmp_path):
    settings.WHETSTONE_MANUAL = tmp_path
    (tmp_path / "searching.md").write_text("Type a question.")


def test_it_is_fetched_after_the_first_search_of_ones_own_documents(download, manual, owner, make_collection, ask):
    startup.prepare(owner)
    built_in = Collection.objects.get(slug=startup.MANUAL)
    worker.drain(built_in.pk, 60)
    collection = make_collection([{"source": "printer", "text": "The printer is on the second floor."}])
    startup.warm()
    ask(built_in, "What do I type?")
    assert not download.wait(0.1)
    assert "second floor" in ask(collection, "Where is the printer?").record.answer
    assert download.wait(10)


def test_an_operator_can_have_it_fetched_at_the_start(download, manual, owner, settings):
    settings.WHETSTONE_PREFETCH = True
    startup.prepare(owner)
    assert download.is_set()


def test_with_a_language_model_it_is_fetched_at_the_start(download, manual, owner, settings):
    settings.WHETSTONE_LLM_MODEL = "some-model"
    startup.prepare(owner)
    assert download.is_set()


def test_a_fix_is_pending_until_it_is_there(download, make_collection, api):
    collection = make_collection([{"source": "printer", "text": "The printer is on the second floor."}])
    store.serving_requests.set()
    run = api.post("/api/v1/runs/", {"collection": "notes", "question": "Where is the printer?"}).json()
    api.post(f"/api/v1/runs/{run['id']}/edits/", {"edits": [{"op": "pin", "passage": run["evidence"][0]["passage"]}]})
    assert download.wait(10)
    download.clear()
    refresh(collection.pk)
    assert download.is_set()


def test_a_web_process_goes_without_it_until_it_is_there(settings, monkeypatch, tmp_path):
    exported = store.fetch("nli", name := choice.ENGLISH_ENTAILMENT)
    settings.WHETSTONE_PREFETCH, settings.WHETSTONE_MODELS = False, tmp_path
    monkeypatch.setattr(store, "_fetch_in_background", lambda name: None)
    monkeypatch.setattr(store, "serving_requests", threading.Event())
    store.serving_requests.set()
    assert store.entailment(name) is None
    store.folder("nli", name).symlink_to(exported)
    assert store.entailment(name).reads("Who feeds the tortoise?")


def test_a_command_waits_for_it(download, settings):
    store.entailment(settings.WHETSTONE_ENTAILMENT)
    assert download.is_set()
