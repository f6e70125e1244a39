import json
from dataclasses import replace
from datetime import timedelta
from urllib.parse import parse_qs

import pytest

from search.connectors.models import WebResult
from search.connectors.web import plugin, results, searxng
from search.core.plan import Plan
from search.core.question import Question, Turn
from search.core.record import Record
from search.ingest import worker
from search.messages import Problem
from search.models import Run

QUESTION = "How tall is the Skarvik lighthouse?"


@pytest.fixture
def web(site, settings):
    """A SearXNG whose results are `web.excerpts`, by path."""

    def answer(request):
        form = parse_qs(request.body.decode())
        assert form["format"] == ["json"]
        site.asked += form["q"]
        found = [{"url": site.url + path, "title": "Coast", "content": text} for path, text in site.excerpts.items()]
        odd = [None, {"url": "javascript:x", "content": "x"}, {"url": site.url, "content": None}]
        return 200, {}, json.dumps({"results": odd + found})

    settings.WHETSTONE_SEARXNG_URL, site.pages["/search"], site.asked = site.url, answer, []
    site.excerpts = {"/a": "The Skarvik lighthouse is 41 metres tall.", "/b": "The Skarvik lighthouse has a tall lamp."}
    return site


@pytest.fixture
def coast(web, make_collection, api):
    collection = make_collection(slug="coast", public=True)
    assert api.put("/api/v1/collections/coast/web/", {"enabled": True}).json() == {"enabled": True, "available": True}
    worker.drain(collection.pk, 600)
    return collection


def run(api, question=QUESTION, **options):
    return api.post("/api/v1/runs/", {"collection": "coast", "question": question, **options}).json()


def texts(run):
    return [item["text"] for item in run["evidence"]]


def test_results_are_cited_corrected_and_learned_from(web, coast, api, add):
    from feedback import refresh

    web.excerpts, excerpts = {}, web.excerpts
    assert run(api)["answer"]["abstained"]
    web.excerpts = excerpts
    first = run(api)
    assert first["answer"]["sentences"][0]["citations"][0]["quote"] == web.excerpts["/a"]
    assert first["evidence"][0]["source"].startswith(f"{web.url}/a#web-")
    assert api.get("/api/v1/collections/coast/documents/").json()["count"] == 0
    assert api.get("/api/v1/collections/coast/").json()["documents"] == 0

    web.asked.clear()
    pin = {"op": "pin", "passage": first["evidence"][1]["passage"]}
    child = api.post(f"/api/v1/runs/{first['id']}/edits/", {"edits": [pin]}).json()
    assert texts(child) == [web.excerpts["/b"], web.excerpts["/a"]] and web.asked == []
    refresh.refresh(coast.pk)
    again = run(api)
    assert texts(again)[0] == excerpts["/b"] and WebResult.objects.count() == 2

    add(coast, [{"source": "own.md", "text": "The Skarvik lighthouse was built in 1880."}])
    web.pages["/search"] = (500, {}, "")
    failed = run(api)
    assert set(texts(failed)) == {excerpts["/b"], "The Skarvik lighthouse was built in 1880."}
    assert "status 500" in failed["notices"][0] and not failed["answer"]["abstained"]
    api.put("/api/v1/collections/coast/web/", {"enabled": False})
    assert texts(run(api)) == ["The Skarvik lighthouse was built in 1880."]


def test_a_private_search_leaves_nothing_for_others_and_results_expire(
    web, coast, api, api_as, django_user_model, monkeypatch
):
    private, other = run(api, learn=False), api_as(django_user_model.objects.create_user("sam"))
    pin = {"edits": [{"op": "pin", "passage": private["evidence"][0]["passage"]}]}
    assert api.post(f"/api/v1/runs/{private['id']}/edits/", pin).status_code == 201
    document = f"/api/v1/collections/coast/documents/{WebResult.objects.first().pk}/"
    assert (api.get(document).status_code, other.get(document).status_code) == (200, 404)
    web.excerpts = {"/c": "Skarvik has a tall church.", "/d": "Skarvik has a lighthouse."}
    theirs = run(other)
    assert set(texts(theirs)) == set(web.excerpts.values())
    assert other.post(f"/api/v1/runs/{theirs['id']}/edits/", pin).status_code == 400

    assert len(results.private(coast)) == 2 and "go to web search" in other.get("/c/coast/").text

    monkeypatch.setattr(results, "_GRACE", timedelta())
    results.expire()
    assert coast.documents.count() == 4
    Run.objects.filter(learn=False).delete()
    results.expire()
    assert set(coast.documents.values_list("text", flat=True)) == set(web.excerpts.values())
    judged = WebResult.objects.order_by("pk").first()
    WebResult.objects.filter(pk=judged.pk).update(judged=True)
    monkeypatch.setattr(results, "MOST", 1)
    results.expire()
    assert WebResult.objects.get() == judged and coast.live_index().passage_count == 1


def test_words_from_documents_are_not_sent(db):
    plan = Plan.from_texts("When did Project Heron start?", ["When did Project Heron start?", "Who led #1?"])
    question = Question("When did it start?")
    assert plugin._queries(question, Record(plan), set()) == ["When did Project Heron start?"]
    assert plugin._queries(question, Record(plan, borrowed=(1,)), set()) == ["When did it start?"]
    assert plugin._queries(question, Record(replace(plan, edited=True)), set()) == ["When did it start?"]
    chat = replace(question, history=(Turn("What is planned?", "What is planned?", "Project Heron.", told=True),))
    assert plugin._queries(chat, Record(plan), set()) == ["When did it start?"]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((403, {}, ""), "add json"),
        ("<html>", "no results"),
        ("[" * 5000, "no results"),
        ('{"results": [], "unresponsive_engines": [["a", "timeout"]]}', "could not reach"),
    ],
    ids=["403", "html", "nested", "engines"],
)
def test_failures_are_named(web, reply, cause):
    web.pages["/search"] = reply
    with pytest.raises(Problem, match=cause):
        searxng.search("x")


def test_a_question_is_never_a_command(web):
    assert len(searxng.search("!!g what is :fr a:b!")) == 2 and web.asked == ["g what is fr a:b!"]
