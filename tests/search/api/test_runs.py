import json

import httpx
import pytest

from search import limits
from search.inference.chat.server import Server
from search.models import Run
from search.runs import language_model
from tests.search.inference.chat.scripted import Error, Reply, ScriptedServer
from tests.search.samples import OFFICES, delete_document
from whetstone.accounts.actions import create_token

URL = "/api/v1/runs/"
HOLIDAY = {"collection": "notes", "question": "How many days of paid holiday do staff get?"}
WRITTEN = "Staff get 27 days of paid holiday a year [1]. Unused days expire at the end of March [1][9]."


@pytest.fixture(autouse=True)
def collection(make_collection):
    return make_collection(OFFICES)


@pytest.fixture
def model():
    with ScriptedServer() as scripted:
        language_model.connect(Server("test-model", scripted.url))
        yield scripted


def test_a_run_has_the_documented_shape_and_reads_back_the_same(api):
    reply = api.post(URL, HOLIDAY | {"limit": 3, "learn": False})
    run = reply.json()
    assert reply.status_code == 201
    documented = api.get("/api/v1/schema/", {"format": "json"}).json()["components"]["schemas"]
    for name, part in {"RunDetail": run, "Evidence": run["evidence"][0], "Answer": run["answer"]}.items():
        assert sorted(part) == documented[name]["required"]
    assert run["created"].endswith("+00:00") and "unsupported" not in run["answer"]["sentences"][0]
    assert run["plan"] == [{"id": "q1", "text": HOLIDAY["question"]}]
    assert len(run["evidence"]) == 3 and run["evidence"][0]["source"] == "leave" and run["learn"] is False
    assert run["timings_ms"].keys() == {"plan", "evidence", "answer"}
    assert "27 days" in run["answer"]["text"]
    assert api.get(f"{URL}{run['id']}/").json() == run


def test_bad_fields_are_named(api):
    bad = {"question": "x" * (limits.QUESTION_CHARS + 1), "depth": "deepest", "limit": 0, "filters": {"source": ["a"]}}
    for field, value in [*bad.items(), ("question", "\x07"), ("lern", False), ("filters", {"after": "soon"})]:
        reply = api.post(URL, HOLIDAY | {field: value})
        assert (reply.status_code, list(reply.json())) == (400, [field])
    assert not Run.objects.exists()


def test_filters_and_sessions(api):
    first = api.post(URL, HOLIDAY | {"question": "When did the Bergen office open?", "session": "chat"}).json()
    second = api.post(URL, HOLIDAY | {"question": "What does its canteen serve?", "session": "chat"}).json()
    assert first["session"] == second["session"] == "chat" and "Bergen" in second["plan"][0]["text"]
    filtered = api.post(URL, HOLIDAY | {"filters": {"after": "2022-01-01"}}).json()
    assert [item["source"] for item in filtered["evidence"]] == ["bergen"]


def test_a_repeat_with_the_same_key_is_the_same_run(api):
    first, second = (api.post(URL, HOLIDAY, headers={"Idempotency-Key": "k"}).json() for _ in range(2))
    assert first == second and Run.objects.count() == 1


def test_a_repeat_of_a_failed_search_is_tried_again(api):
    first = api.post(URL, HOLIDAY, headers={"Idempotency-Key": "k"}).json()
    Run.objects.update(status="failed")
    second = api.post(URL, HOLIDAY, headers={"Idempotency-Key": "k"}).json()
    assert second["id"] != first["id"] and second["answer"] == first["answer"]


def test_too_many_questions_get_a_429(api, monkeypatch):
    monkeypatch.setattr(limits, "QUESTIONS_PER_MINUTE", 0)
    reply = api.post(URL, HOLIDAY)
    assert reply.status_code == 429 and reply["Retry-After"]


def test_deleting_a_document_blanks_it_in_old_runs(api, collection):
    key = {"Idempotency-Key": "k"}
    run = api.post(URL, HOLIDAY, headers=key).json()
    api.delete(f"/api/v1/collections/notes/documents/{run['evidence'][0]['document']}/")
    for old in (api.get(f"{URL}{run['id']}/").json(), api.post(URL, HOLIDAY, headers=key).json()):
        assert old["evidence"][0]["deleted"] and old["evidence"][1] == run["evidence"][1]
        assert old["answer"]["sentences"] == [] and "deleted" in old["notices"][0]
    stored = json.dumps(Run.objects.get().record_data)
    assert "27 days" not in stored and "Holiday policy" not in stored


def test_a_document_deleted_while_the_model_writes_is_not_stored_in_the_run(api, collection, model):
    from django.db import connection

    def delete_then_answer(request):
        delete_document(collection.documents.get(source="leave"))
        connection.close()
        return WRITTEN

    model.add(delete_then_answer)
    assert "27 days" not in json.dumps(api.post(URL, HOLIDAY | {"depth": "fast"}).json())


def test_a_language_model_plans_and_writes_with_checked_citations(api, model):
    model.add(json.dumps({"standalone": HOLIDAY["question"], "subqueries": ["paid holiday days"]}), WRITTEN)
    run = api.post(URL, HOLIDAY).json()
    assert [step["text"] for step in run["plan"]] == [HOLIDAY["question"], "paid holiday days"]
    assert [
        (each["origin"], [cited["quote"] for cited in each["citations"]]) for each in run["answer"]["sentences"]
    ] == [
        ("model", ["Staff get 27 days of paid holiday each year."]),
        ("model", ["Unused days expire at the end of March."]),
    ]


@pytest.mark.parametrize(
    ("fault", "cause"), [(Error(429), "rate limit"), (Error(500), "500"), (Reply(WRITTEN, fault="break"), "broke off")]
)
def test_a_failing_model_gives_the_extractive_answer_with_one_notice(api, model, fault, cause):
    model.default = fault
    run = api.post(URL, HOLIDAY).json()
    assert {each["origin"] for each in run["answer"]["sentences"]} == {"source"} and "27 days" in run["answer"]["text"]
    (notice,) = run["notices"]
    assert cause in notice and notice.endswith(". This answer is quoted from the sources instead.")
    assert api.get(f"{URL}{run['id']}/").json()["notices"] == [notice]


def events(response):
    name = ""
    for line in response.iter_lines():
        if line.startswith("event: "):
            name = line.removeprefix("event: ")
        elif line.startswith("data: "):
            yield name, json.loads(line.removeprefix("data: "))


def test_a_stream_is_live_and_survives_a_disconnect_without_working_twice(server, owner, model):
    model.add(Reply(f"{WRITTEN} And then", fault="stall"))
    headers = {"Authorization": f"Bearer {create_token(owner)}", "Accept": "text/event-stream"}
    with httpx.Client(base_url=server, headers=headers, trust_env=False, timeout=120) as client:
        with client.stream("POST", URL, json=HOLIDAY | {"depth": "fast"}) as response:
            assert response.status_code == 201 and response.headers["X-Accel-Buffering"] == "no"
            seen = {}
            for name, data in events(response):
                seen[name] = data
                if name == "sentence":  # while the model is still stalled
                    break
        assert [name for name in seen if name != "draft"] == ["run", "plan", "evidence", "sentence"]
        assert seen["sentence"]["origin"] == "model"

        with client.stream("GET", f"{URL}{seen['run']['id']}/") as response:
            again = events(response)
            assert next(name for name, _ in again if name == "sentence")
            model.closing.set()  # the stream is cut short, so the extractive answer takes over
            rest = list(again)
    assert "restart" in dict(rest) and rest[-1][0] == "done" and "27 days" in rest[-1][1]["answer"]["text"]
    assert len(model.requests) == 1


def test_a_client_that_always_accepts_streams_gets_error_events_only_for_errors(server, owner):
    headers = {"Authorization": f"Bearer {create_token(owner)}", "Accept": "text/event-stream"}
    with httpx.Client(base_url=server, headers=headers, trust_env=False, timeout=120) as client:
        run = dict(events(client.post(URL, json=HOLIDAY)))["done"]
        assert [listed["id"] for listed in client.get(URL).json()["results"]] == [run["id"]]

        deleted = client.delete(f"{URL}{run['id']}/")
        assert deleted.status_code == 204 and deleted.headers.get("Content-Length", "0") == "0"

        refused = client.get(f"{URL}{run['id']}/")  # on the same connection, which a body after the 204 would spoil
        assert refused.status_code == 404 and [name for name, _ in events(refused)] == ["error"]
