"""One question over several collections: what is searched, and where the question goes."""

from feedback.models import Event
from search.connectors.models import WebSearch
from search.inference.chat.server import Server
from search.ingest import worker
from search.models import Run
from search.runs import language_model
from tests.federation.driving import BOTH, HOLIDAY, ask_all, chat, logged_in, tool
from tests.feedback.driving import STAFF, order
from tests.search.connectors.conftest import site  # noqa: F401
from tests.search.connectors.test_web import QUESTION as LIGHTHOUSE
from tests.search.connectors.test_web import web  # noqa: F401
from tests.search.inference.chat.scripted import ScriptedServer
from tests.search.samples import CHINESE, OFFICES

RUMOUR = {"source": "rumour", "title": "Holiday rumour", "text": "Staff get 99 days of paid holiday each year."}


def test_a_question_is_logged_only_where_its_answer_comes_from(notes, policies, api):
    run = ask_all(api, HOLIDAY)
    assert "27 days" in run["answer"]["text"]
    assert (run["collection"], set(run["collections"]), run["learn"]) == ("policies", {"notes", "policies"}, True)
    assert logged_in(HOLIDAY) == {"policies"}
    assert {each["source"]: each["collection"] for each in run["evidence"]}.items() >= {("oslo", "notes")}

    both = ask_all(api, BOTH)
    assert logged_in(BOTH) == {"notes", "policies"}
    for local in Run.objects.filter(origin=both["id"]):
        assert set(local.documents) <= set(local.collection.documents.values_list("pk", flat=True))

    refused, private = ask_all(api, "Xylophone quasar tuning?"), ask_all(api, STAFF, learn=False)
    assert refused["answer"]["abstained"]
    assert not private["learn"]
    assert logged_in(refused["question"]) == logged_in(STAFF) == set()
    assert not Event.objects.filter(question__in=[refused["question"], STAFF]).exists()
    listed = api.get("/api/v1/runs/").json()["results"]
    assert [each["id"] for each in listed] == [each["id"] for each in (private, refused, both, run)]


def test_the_ranking_is_that_of_the_undivided_collection(notes, policies, make_collection, api):
    make_collection(OFFICES, slug="whole")
    for question in (STAFF, HOLIDAY, BOTH, "Where was the founder born?"):
        whole = api.post("/api/v1/runs/", {"collection": "whole", "question": question}).json()
        split = ask_all(api, question, collections=["notes", "policies"])
        assert (order(split), split["answer"]["text"]) == (order(whole), whole["answer"]["text"])


def test_collections_with_different_models_are_searched_together(notes, make_collection, api):
    make_collection(CHINESE, slug="shops")
    make_collection(slug="empty")
    assert "八人" in ask_all(api, "白鹭书店有多少员工？")["answer"]["text"]
    assert "55 people" in ask_all(api, STAFF)["answer"]["text"]
    assert ask_all(api, STAFF, collections=["empty"])["notices"] == ["These collections have no documents yet."]


def test_a_strangers_public_collection_is_searched_only_when_named(policies, make_collection, person, api, api_as):
    make_collection([RUMOUR], slug="open", owner=person("sam"), public=True)
    assert "rumour" not in order(ask_all(api, HOLIDAY))
    assert "rumour" not in str([tool(api, "search", query=HOLIDAY), chat(api, "@all", HOLIDAY).json()])
    assert logged_in(HOLIDAY) == {"policies"}
    assert "rumour" in order(ask_all(api, HOLIDAY, collections=["policies", "open"]))

    newcomer = api_as(person("nell"))
    for fields, status in [
        ({"collection": "@all"}, 400),
        ({"collections": ["open", "policies"]}, 404),
        ({"collections": []}, 400),
        ({"collection": "open", "collections": ["open"]}, 400),
        ({"collection": "open", "web": True}, 400),
        ({}, 400),
    ]:
        assert newcomer.post("/api/v1/runs/", {"question": HOLIDAY, **fields}).status_code == status, fields
    assert chat(newcomer, "@all", HOLIDAY).json()["error"]["code"] == "model_not_found"
    assert "not shared with you" in tool(newcomer, "ask", question=HOLIDAY, collections=["policies"])


def test_the_web_is_asked_only_by_choice(notes, policies, web, api, signed_in, rita, runs_at_once):  # noqa: F811
    WebSearch.objects.create(collection=policies)
    worker.drain(policies.pk, 600)
    assert "41 metres" not in ask_all(api, LIGHTHOUSE)["answer"]["text"]
    assert web.asked == []
    run = ask_all(api, LIGHTHOUSE, web=True)
    assert "41 metres" in run["answer"]["text"]
    assert web.asked == [LIGHTHOUSE]

    # Whoever has the link has not chosen it.
    signed_in(rita).post(f"/runs/{run['id']}/again/")
    assert Run.objects.filter(user=rita, web=False).exists()
    assert web.asked == [LIGHTHOUSE]


def test_a_follow_up_needs_all_the_collections_of_its_thread(notes, policies, api):
    first = ask_all(api, STAFF)
    second = ask_all(api, "And when did it open?", session=first["session"])
    assert "1998" in second["answer"]["text"]
    narrowed = ask_all(api, "And its canteen?", collections=["policies"], session=first["session"])
    alone = api.post("/api/v1/runs/", {"collection": "notes", "question": "And why?", "session": first["session"]})
    assert "Oslo" not in str([narrowed["plan"], alone.json()["plan"]])


def test_a_model_reads_no_collection_that_forbids_it(notes, policies, api):
    assert api.patch("/api/v1/collections/policies/", {"methods": {"answerer": "extractive"}}).status_code == 200
    with ScriptedServer(default="It employs 55 people [1].") as model:
        language_model.connect(Server("test-model", model.url))
        assert "27 days" in ask_all(api, HOLIDAY, depth="fast")["answer"]["text"]
        written = ask_all(api, STAFF, depth="fast")
        ask_all(api, BOTH, depth="deep")
    assert written["answer"]["sentences"][0]["origin"] == "model"
    assert not any("27 days" in request.prompt for request in model.requests)


def test_chat_and_mcp_ask_them_all(notes, policies, api):
    assert api.get("/v1/models").json()["data"][0]["id"] == "@all"
    assert api.get("/v1/models/@all").json()["name"] == "All my collections"
    first = chat(api, "@all", STAFF).json()["choices"][0]["message"]["content"]
    assert "55 people" in first
    assert "[Offices · The Oslo office](http://testserver/c/notes/documents/" in first
    second = chat(api, "notes,policies", STAFF, first, "And when did it open?").json()
    assert Run.objects.get(pk=second["whetstone"]["run"]).previous.question == STAFF
    assert chat(api, "notes,absent", STAFF).status_code == 404

    asked = tool(api, "ask", question=HOLIDAY)
    assert asked["passages"][0]["collection"] == "policies"
    assert {each["collection"] for each in tool(api, "search", query=HOLIDAY, collections=["notes"])["passages"]} == {
        "notes"
    }
    tool(api, "give_feedback", run=asked["run"], edits=[{"op": "rate", "value": -1}])
    assert [event.collection for event in Event.objects.filter(kind="rate")] == [policies]
