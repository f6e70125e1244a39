import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from django.core.management import call_command
from django.test import Client

from feedback import memory_queue, refresh
from feedback.models import LoggedQuery
from search.index import choice
from search.inference import cache, remote_encoder, store
from search.inference.encoder import Unavailable
from search.ingest import actions as ingest
from search.ingest import queue, worker
from search.messages import Problem
from tests.feedback.driving import STAFF, edited, item, on, order, run_of
from tests.feedback.training.conftest import TOOLS, question, shop, teach, train  # noqa: F401
from tests.search.samples import OFFICES

HERE, NAME = "/api/v1/collections/notes/", "server:tiny:v1"
NO_WORD_SHARED = "vacation allowance"
DUCKS = {"source": "ducks", "text": "Ducks eat grass and small snails."}


class Embeddings(BaseHTTPRequestHandler):
    """The small English model's first dimensions, unscaled and in reverse order. `fault` may give another reply."""

    def log_message(self, *arguments):
        pass

    def do_POST(self):
        body, server = json.loads(self.rfile.read(int(self.headers["Content-Length"]))), self.server
        server.requests.append((self.path, self.headers["Authorization"], body["model"], body["input"]))
        if not (reply := server.fault(body["input"])):
            vectors = 3 * store.encoder(choice.ENGLISH.encoder).passages(body["input"])[:, : server.size]
            rows = [{"index": at, "embedding": vector} for at, vector in enumerate(vectors.tolist())]
            reply = 200, json.dumps({"data": rows[::-1]})
        if reply != "hang up":
            self.send_response(reply[0])
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(reply[1].encode())


@pytest.fixture(autouse=True)
def remote(settings, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Embeddings) as server:
        server.requests, server.size, server.fault = [], 256, lambda texts: None
        settings.WHETSTONE_EMBEDDING_URL = f"http://127.0.0.1:{server.server_port}/v1"
        settings.WHETSTONE_EMBEDDING_KEY, settings.WHETSTONE_EMBEDDING_MODELS = "secret-key", ["tiny:v1"]
        monkeypatch.setattr(remote_encoder, "REST_SECONDS", 0)
        monkeypatch.setattr(remote_encoder, "_resting", {})
        cache.forget()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def is_remembered(api):
    return item(run_of(api), "history")["shares"].get("feedback", 0) > 1


def test_an_owner_chooses_among_the_operators_models(offices, owner, api, remote):
    assert api.get("/api/v1/encoders/").json() == [NAME]
    for name, status in (("server:other", 400), ("server:http://localhost/v1", 400), ("some/model", 403)):
        assert api.patch(HERE, {"encoder": name}).status_code == status
    edited(api, (run := run_of(api)), on(run, "history", "label", grade=2))
    browser, form = Client(), {"name": "Offices", "languages": "auto", "use_model": "on"}
    browser.force_login(owner)
    assert browser.post("/c/notes/settings/", form | {"served": NAME}).status_code == 302
    assert worker.drain(offices.pk, 60) and refresh.refresh(offices.pk)
    index = offices.live_index()
    assert (index.encoder, index.dimensions, api.get(HERE).json()["encoder"]) == (f"{NAME}@256", 256, NAME)
    assert index.calibration["found"] > 0.5
    assert {request[:3] for request in remote.requests} == {("/v1/embeddings", "Bearer secret-key", "tiny:v1")}
    assert order(run_of(api, NO_WORD_SHARED))[0] == "leave" and is_remembered(api)
    page = browser.get("/c/notes/settings/").text
    assert f'value="{NAME}" selected' in page and "secret-key" not in page and "127.0.0.1" not in page

    remote.size = 128  # another model under the same name
    assert "model has changed" in run_of(api, "Who founded the firm?")["notices"][0]
    ingest.reindex(offices)
    assert worker.drain(offices.pk, 60) and refresh.refresh(offices.pk)
    assert offices.live_index().dimensions == 128 and is_remembered(api)

    remote.fault = lambda texts: "hang up"  # the way back needs no server
    browser.post("/c/notes/settings/", form | {"served": ""})
    assert worker.drain(offices.pk, 60) and offices.live_index().encoder == choice.ENGLISH.encoder


def test_while_the_server_is_down_keywords_serve_and_nothing_is_lost(make_collection, add, owner, api, remote):
    notes = make_collection(OFFICES, encoder=NAME)
    remote.fault = lambda texts: "hang up"
    for retriever in ("dense", "hybrid"):
        api.patch(HERE, {"methods": {"retriever": retriever}})
        run = run_of(api)
        assert "55" in run["answer"]["text"] and "keywords alone" in " ".join(run["notices"])
    assert "leave" not in order(run_of(api, NO_WORD_SHARED))
    assert run_of(api, "Summarise the company history")["answer"]["sentences"]
    edited(api, run, on(run, "bergen", "pin"))
    assert order(run_of(api))[0] == "bergen" and not refresh.refresh(notes.pk)

    add(notes, [DUCKS])
    assert not any(worker.drain(notes.pk, 60) for _ in range(worker.MOST_INTERRUPTIONS + 1))
    state, browser = api.get(HERE).json(), Client()
    assert (state["documents"], state["failed"], state["stalled"]) == (4, 0, "The embedding server cannot be reached.")
    browser.force_login(owner)
    assert "Nothing is lost" in browser.get("/c/notes/documents/").text
    with pytest.raises(Problem, match="cannot be reached"):
        call_command("reindex", "--collection", "notes")

    remote.fault = lambda texts: None
    assert worker.drain(notes.pk, 60) and refresh.refresh(notes.pk) and not memory_queue.due().exists()
    state = api.get(HERE).json()
    assert (state["documents"], queue.progress(notes).pending, state["stalled"]) == (5, 0, "")
    run = run_of(api)
    assert (order(run)[0], LoggedQuery.objects.get(text=STAFF).encoder) == ("bergen", f"{NAME}@256")
    assert "keywords alone" not in " ".join(run["notices"])


def test_the_old_index_takes_documents_while_the_new_one_waits(offices, add, api, remote):
    remote.fault = lambda texts: (401, "{}")
    api.patch(HERE, {"encoder": NAME})
    add(offices, [DUCKS])
    assert order(run_of(api, "What do ducks eat?"))[0] == "ducks" and "its key" in api.get(HERE).json()["stalled"]
    remote.fault = lambda texts: (400, "{}") if any("geese" in text.lower() for text in texts) else None
    assert worker.drain(offices.pk, 60) and offices.live_index().encoder == f"{NAME}@256"
    add(offices, [{"source": "geese", "text": "Geese."}, {"source": "swans", "text": "Swans are white."}])
    assert (api.get(HERE).json()["documents"], offices.jobs.get(status="failed").source) == (6, "geese")


@pytest.fixture
def by_default(settings, monkeypatch):
    monkeypatch.setattr("feedback.training.synthetic_queries.FOR_THE_GATE", 10)  # to save time
    settings.WHETSTONE_ENCODER = NAME


def test_training_skips_the_servers_model_and_learns_the_rest(by_default, teach, train, api, remote):  # noqa: F811
    teach(tools=TOOLS[:21])
    assert "warm-up" in train(warm_up=True)["summary"]
    job = train(parts=["ranker", "nudge", "query_encoder", "encoder"])
    fates = {attempt["part"]: attempt["fate"] for attempt in job["parts"]}
    assert (job["verdict"], fates["query_encoder"], fates["encoder"]) == ("better", "served", "served")
    remote.fault = lambda texts: "hang up"
    assert "keywords alone" in " ".join(run_of(api, question("torch"))["notices"])
    cache.forget()
    assert "cannot be reached" in train()["summary"]
    remote.fault = lambda texts: None
    assert order(run_of(api, question("broom")))[0] == "page broom"


@pytest.mark.parametrize("status", [400, 413, 500])
def test_input_over_the_servers_limit_is_split(remote, status):
    texts, encoder = [document["text"] for document in OFFICES], store.encoder(NAME)
    whole = encoder.passages(texts)
    remote.fault = lambda texts: (status, "{}") if len(texts) > 2 or max(map(len, texts)) > 100 else None
    remote.requests.clear()
    split, sent = encoder.passages(texts), [tuple(request[3]) for request in remote.requests]
    assert list((split @ whole.T).argmax(1)) == [0, 1, 2, 3] and np.allclose(np.linalg.norm(split, axis=1), 1)
    assert len(sent) == len(set(sent))


def test_a_rate_limit_in_the_middle_of_a_document_is_waited_out(remote, monkeypatch):
    monkeypatch.setattr(remote_encoder, "PAUSES", (0,))
    remote.fault = lambda texts: (429, "{}") if len(remote.requests) == 2 else None
    assert store.encoder(NAME).passages([f"Line {number}" for number in range(20)]).shape == (20, 256)


@pytest.mark.parametrize(
    "reply",
    [
        *((status, '{"error": {"message": "secret-key"}}') for status in (307, 400, 401, 404, 429, 500, 503)),
        *((200, f'{{"data": [{{"embedding": {vector}}}]}}') for vector in ("[0, 0]", "[NaN]", "[]", "[[1]]", '"AAAA"')),
        *((200, body) for body in ("<html>", '{"data": []}', '{"data": [1]}', "[" * 9_999)),
    ],
    ids=lambda reply: str(reply)[:50],
)
def test_a_bad_reply_counts_as_an_outage_and_the_server_gets_a_rest(remote, reply, monkeypatch, caplog):
    monkeypatch.setattr(remote_encoder, "REST_SECONDS", 600)
    remote.fault = lambda texts: reply
    with pytest.raises(Unavailable) as raised:
        store.encoder(NAME).passages(["Ducks"])
    sent = len(remote.requests)
    assert not store.encoder(NAME).reads("Ducks?") and len(remote.requests) == sent <= 2
    assert "secret-key" not in f"{raised.value} {caplog.text}"


def test_a_silent_server_and_a_withdrawn_model_are_outages(remote, monkeypatch, settings):
    monkeypatch.setattr(remote_encoder, "QUERY_SECONDS", 0.05)
    release, encoder = threading.Event(), store.encoder(NAME)
    remote.fault = lambda texts: release.wait() and "hang up"
    assert not encoder.reads("Ducks?") and "in time" in str(encoder.error)
    release.set()
    settings.WHETSTONE_EMBEDDING_MODELS = []
    assert not encoder.reads("Ducks?") and "no longer offered" in str(encoder.error)
