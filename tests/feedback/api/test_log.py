import csv
import io
import json
from dataclasses import replace

import pytest
from asgiref.sync import async_to_sync
from django.db import IntegrityError

from agents.models import Review
from feedback import actions, refresh
from feedback.models import Case, Event, LoggedQuery, Vote
from search.models import Run
from tests.feedback.driving import STAFF, edited, events, on, order, run_of
from tests.search.samples import OFFICES, delete_document


def download(api, kind):
    async def read(reply):
        return b"".join([chunk async for chunk in reply.streaming_content]).decode()

    return async_to_sync(read)(api.get(f"/api/v1/collections/notes/feedback/?export={kind}"))


def test_an_event_says_who_saw_what_where_and_cannot_be_changed(offices, api):
    run = run_of(api)
    edited(api, run, on(run, "bergen", "label", grade=0))
    (event,) = events(api)
    assert (event["user"], event["actor"], event["stage"], event["kind"]) == ("olive", "person", "evidence", "label")
    assert (event["release"], event["position"]) == (run["release"], order(run).index("bergen"))
    assert (event["source"], event["quote"]) == ("bergen", OFFICES[1]["text"])
    assert [each["source"] for each in event["shown"]] == order(run)
    with pytest.raises(IntegrityError, match="append-only"):
        Event.objects.update(kind="pin")


def test_weak_signals_are_logged_once(offices, api):
    run = run_of(api)
    for signal in [{"kind": "copy"}, {"kind": "open_citation", "passage": run["evidence"][1]["passage"]}] * 2:
        assert api.post(f"/api/v1/runs/{run['id']}/signals/", signal).status_code == 204
    assert api.post(f"/api/v1/runs/{run['id']}/signals/", {"kind": "open_citation"}).status_code == 400
    run_of(api, "Oslo office: number of people")
    run_of(api, "What is the boiling point of mercury?")
    assert [(e["kind"], e["position"]) for e in events(api)][::-1] == [
        ("copy", None),
        ("open_citation", 1),
        ("rephrase", None),
        ("unanswered", None),
    ]


def test_a_private_search_records_nothing(offices, api):
    run = run_of(api, learn=False)
    child = edited(api, run, on(run, "leave", "pin"), {"op": "rate", "value": -1})
    api.post(f"/api/v1/runs/{child['id']}/signals/", {"kind": "copy"})
    run_of(api, "Oslo office: number of people")
    secret = run_of(api, "What is the boiling point of mercury?", learn=False)
    assert not run_of(api, "Why?", session=secret["session"])["learn"]
    assert order(child)[0] == "leave"
    assert [model.objects.count() for model in (Event, Vote, LoggedQuery, Case)] == [0, 0, 0, 0]


def test_a_failed_edit_leaves_no_feedback(offices, api, monkeypatch, caplog):
    run = run_of(api)
    monkeypatch.setattr("search.pipeline.runner.Pipeline.answer", lambda *_, **__: 1 / 0)
    assert api.post(f"/api/v1/runs/{run['id']}/edits/", {"edits": [on(run, "leave", "pin")]}).status_code == 503
    assert [record.exc_info[0] for record in caplog.records if record.exc_info] == [ZeroDivisionError]
    assert (events(api), Vote.objects.count()) == ([], 0)


def test_only_the_owner_reads_the_log_and_each_erases_their_own(offices, api, api_as, member):
    rita = api_as(member("rita"))
    mine, hers = run_of(api), run_of(rita, "Where do visitors park?")
    edited(api, mine, {"op": "rate", "value": 1})
    edited(rita, hers, on(hers, "leave", "pin"), {"op": "add_subquery", "text": "=HYPERLINK(1)"})
    assert rita.get("/api/v1/collections/notes/feedback/").status_code == 403
    assert rita.get("/api/v1/collections/notes/insights/").status_code == 403
    assert [e["kind"] for e in events(api, "?stage=plan&user=RITA&q=park")] == ["add_subquery"]
    assert api.get("/api/v1/collections/notes/feedback/?stag=plan").status_code == 400

    assert [json.loads(line) for line in download(api, "jsonl").splitlines()] == events(api)[::-1]
    rows = list(csv.DictReader(io.StringIO(download(api, "csv").removeprefix("\ufeff"))))
    assert [row["kind"] for row in rows] == ["rate", "pin", "add_subquery"]
    assert not any(cell.startswith("=") for row in rows for cell in row.values())

    assert rita.delete(f"/api/v1/feedback/{events(api)[-1]['id']}/").status_code == 404
    assert rita.delete("/api/v1/feedback/").status_code == 204
    assert [e["user"] for e in events(api)] == ["olive"]
    assert [logged.text for logged in LoggedQuery.objects.all()] == [mine["question"]]
    assert order(run_of(rita, "Where do visitors park?"))[0] == "oslo"


def test_deleting_a_document_blanks_its_words_everywhere(offices, api):
    run = run_of(api)
    sentence = run["answer"]["sentences"][0]
    rewrite = {"op": "rewrite_sentence", "sentence": sentence["id"], "text": sentence["text"] + " Really."}
    edited(api, run, on(run, "oslo", "pin"), rewrite, on(run, "leave", "exclude"))
    delete_document(offices.documents.get(source="oslo"))
    stored = json.dumps([events(api), [each.record_data for each in offices.runs.all()]])
    assert "harbour" not in stored and "55 people" not in stored
    assert [e["blanked"] for e in events(api)] == [False, True, True]


def test_deleting_a_question_an_account_or_a_collection_takes_its_feedback(offices, api, api_as, member):
    rita = member("rita")
    for client in (api, api_as(rita), api):
        run = run_of(client)
        edited(client, run, on(run, "leave", "pin"))
    api.delete(f"/api/v1/runs/{run['id']}/")
    rita.delete()
    assert [e["user"] for e in events(api)] == ["olive"]
    assert api.delete("/api/v1/collections/notes/").status_code == 204
    assert not Event.objects.exists()


def test_insights_count_blame_the_worst_and_the_unanswerable(offices, api):
    run = run_of(api)
    edited(api, edited(api, run, {"op": "rate", "value": -1}), on(run, "oslo", "exclude"))
    run = run_of(api, "Who founded the firm?")
    api.post(f"/api/v1/runs/{run['id']}/signals/", {"kind": "complaint", "stage": "plan"})
    run_of(api, "What is the boiling point of mercury?")
    Review.objects.update(due=None)
    assert api.get("/api/v1/collections/notes/").json()["pending"] == 1
    refresh.refresh(offices.pk)
    assert api.get("/api/v1/collections/notes/").json()["pending"] == 0
    found = api.get("/api/v1/collections/notes/insights/").json()
    assert found["totals"] == {"plan": 1, "evidence": 1, "answer": 0} and found["periods"][-1]["plan"] == 1
    assert [(q["question"], q["stage"]) for q in found["worst"]] == [(STAFF, "evidence"), (run["question"], "plan")]
    assert [q["question"] for q in found["unanswered"]] == ["What is the boiling point of mercury?"]


def test_insights_list_closest_matches_apart_until_someone_confirms_them(offices, api):
    run = Run.objects.get(pk=run_of(api)["id"])
    run.record = replace(run.record, confidence="low")
    run.save()
    actions.observe(run)

    def listed():
        refresh.refresh(offices.pk)
        found = api.get("/api/v1/collections/notes/insights/").json()
        return [[asked["question"] for asked in found[name]] for name in ("unanswered", "unsure")]

    assert listed() == [[], [STAFF]]
    edited(api, {"id": run.pk}, {"op": "rate", "value": 1})
    assert listed() == [[], []]
