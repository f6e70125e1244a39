"""A language model that accepts requests and never answers, behind a real web process."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest

from search.inference.chat.server import Server
from search.models import Run
from search.runs import language_model
from tests.search.api.test_runs import HOLIDAY, URL, WRITTEN, events
from tests.search.inference.chat.scripted import ScriptedServer, Silence
from tests.search.samples import OFFICES
from whetstone.accounts.actions import create_token

MOST = 36  # more than twice the database connections
STREAM = {"Accept": "text/event-stream"}


@pytest.fixture
def service_env(service_env):
    return service_env | {"WHETSTONE_MAX_REQUESTS": str(MOST), "WHETSTONE_RATE_LIMIT": "1000"}


@pytest.fixture
def model(make_collection):
    make_collection(OFFICES)
    with ScriptedServer() as scripted:
        language_model.connect(Server("test-model", scripted.url))
        yield scripted


@pytest.fixture
def client(model, server, owner):
    headers = {"Authorization": f"Bearer {create_token(owner)}"}
    with httpx.Client(base_url=server, headers=headers, trust_env=False, timeout=120) as client:
        yield client


def first(name, stream):
    return next(data for each, data in stream if each == name)


def test_searches_that_wait_for_the_model_hold_back_no_other(model, client):
    reached = threading.Semaphore(0)
    model.default = lambda request: reached.release() or Silence()
    body = HOLIDAY | {"depth": "fast"}
    with ThreadPoolExecutor(MOST) as pool, ExitStack() as stack:
        stack.callback(model.closing.set)
        unstreamed = [pool.submit(client.post, URL, json=body) for _ in range(MOST // 2)]
        replies = [stack.enter_context(client.stream("POST", URL, json=body, headers=STREAM)) for _ in range(MOST // 2)]
        streams = [events(reply) for reply in replies]
        assert {first("evidence", stream)[0]["source"] for stream in streams} == {"leave"}
        assert all(reached.acquire(timeout=120) for _ in range(MOST))

        assert client.get("/api/v1/collections/").status_code == 200
        one_more = client.post(URL, json=body)
        assert Run.objects.filter(status="running").count() == MOST
        assert one_more.status_code == 201 and "27 days" in one_more.json()["answer"]["text"]
        assert "too busy" in one_more.json()["notices"][0] and len(model.requests) == MOST

        model.closing.set()
        ended = [first("done", stream) for stream in streams] + [each.result().json() for each in unstreamed]
        assert all("27 days" in run["answer"]["text"] for run in ended)

    model.add(WRITTEN)
    assert client.post(URL, json=body).json()["answer"]["sentences"][0]["origin"] == "model"


def test_a_search_shows_evidence_while_the_model_plans_it(model, client):
    seen = threading.Event()
    plan = json.dumps({"standalone": HOLIDAY["question"], "subqueries": ["paid holiday days"]})
    model.add(lambda request: seen.wait(120) and plan, WRITTEN)
    with client.stream("POST", URL, json=HOLIDAY, headers=STREAM) as reply:
        stream = events(reply)
        assert first("evidence", stream)[0]["source"] == "leave"
        seen.set()
        run = first("done", stream)
    assert run["notices"] == []
    assert [step["text"] for step in run["plan"]] == [HOLIDAY["question"], "paid holiday days"]
