import json
import re

import pytest
from django.test import Client

from feedback import refresh
from feedback.models import Event
from search.models import Run
from tests.feedback.driving import STAFF

HTMX = {"HX-Request": "true"}


@pytest.fixture
def olive(offices, owner):
    client = Client()
    client.force_login(owner)
    return client


def test_forms_work_without_scripts_and_typed_text_stays_text(olive, offices, ask):
    run = ask(offices, STAFF)
    page = olive.get(f"/runs/{run.pk}/debug/?missing=holiday").text
    assert "<mark>Oslo</mark>" in page and "Lost in: Evidence" in page and "need a language model" in page
    form = {"op": "rewrite_sentence", "sentence": "s1", "text": "<script>alert(1)</script>"}
    child = olive.post(f"/runs/{run.pk}/edits/", form).url
    for url in (child, child.removesuffix("debug/"), child.replace("debug", "compare"), "/feedback/"):
        page = olive.get(url).text
        assert "&lt;script&gt;alert" in page and "<script>alert" not in page
        assert "User&#x27;s wording" in page or "User's wording" in page or url == "/feedback/"


def test_a_refusal_says_why(olive, offices, ask):
    run = ask(offices, STAFF)
    reply = olive.post(f"/runs/{run.pk}/edits/", {"op": "add_subquery", "text": STAFF}, headers=HTMX)
    assert (reply.status_code, reply.text) == (400, "The plan has that search already.")
    assert "Give a list" in olive.post(f"/runs/{run.pk}/edits/", {"edits": "{"}, follow=True).text
    assert olive.get(f"/runs/{run.pk}/edits/").status_code == 405


def test_a_visitor_rates_says_why_and_erases_it_and_the_owner_sees_it_meanwhile(olive, offices, ask):
    run, visitor = ask(offices, STAFF), Client()
    rating = {"edits": json.dumps([{"op": "rate", "value": -1}]), "back": "run"}
    rated = visitor.post(f"/runs/{run.pk}/edits/", rating).url.partition("#")[0]
    assert "What went wrong?" in visitor.get(rated).text
    assert visitor.post(f"{rated}complaint/", {"stage": "evidence"}).url == f"{rated}debug/#evidence"
    refresh.refresh(offices.pk)
    assert STAFF in olive.get("/c/notes/insights/").text
    assert "A visitor" in olive.get("/c/notes/feedback/?stage=evidence").text
    assert "No feedback matches" in olive.get("/c/notes/feedback/?stage=plan").text
    assert visitor.get("/c/notes/feedback/").status_code == 302
    assert STAFF not in Client().get("/feedback/").text
    olive.post("/feedback/erase/")
    assert Event.objects.count() == 2
    visitor.post("/feedback/erase/")
    assert Event.objects.count() == 0


@pytest.mark.parametrize("learn", [True, False])
def test_the_reason_for_a_thumbs_down_is_asked_for_once(olive, offices, ask, learn):
    run = ask(offices, STAFF, learn=learn)
    rated = olive.post(f"/runs/{run.pk}/edits/", {"op": "rate", "value": -1}).url
    assert "What went wrong?" in olive.get(rated.replace("debug/", "")).text
    assert 'id="complaint"' in olive.get(rated).text
    olive.post(rated.replace("debug", "complaint"), {"stage": "plan"})
    assert 'id="complaint"' not in olive.get(rated).text


def test_steps_are_numbered_by_place_and_references_follow_them(olive, offices, ask):
    def edit(**form):
        nonlocal run
        reply = olive.post(f"/runs/{run.pk}/edits/", form, follow=True)
        run = Run.objects.get(pk=reply.context["turn"].run.pk)
        return re.findall(r"<b>(#\d)</b>", reply.text), re.findall(r'id="text-q\d"[^>]*>([^<]*)', reply.text)[1:]

    run = ask(offices, STAFF, depth="fast")
    for text in ("holidays", "the largest office", "Who leads #3?"):
        edit(op="add_subquery", text=text)
    edit(op="answer_subquery", subquery="q3", text="Oslo")
    assert edit(op="remove_subquery", subquery="q2") == (["#1", "#2", "#3"], ["the largest office", "Who leads #2?"])
    assert re.findall(r'<li value="(\d)"', olive.get(f"/runs/{run.pk}/").text) == ["1", "2", "3"]

    assert edit(op="rewrite_subquery", subquery="q4", text="Who runs #2?")[1][1] == "Who runs #2?"
    assert run.record.plan.query(run.record.plan.subqueries[2]) == "Who runs Oslo?"
    assert edit(op="move_subquery", subquery="q3", position=0) == (["#1", "#2", "#3"], [STAFF, "Who runs #1?"])
    assert edit(op="remove_subquery", subquery="q3") == (["#1", "#2"], ["Who runs #4?"])  # which names no step
