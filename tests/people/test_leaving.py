"""Exporting an account, and erasing it."""

import io
import json
from datetime import timedelta
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.db.models import Sum
from django.utils import timezone

from agents.review import queue
from feedback.models import Account, Entry
from feedback.store import settlement
from search.collections import actions as collections
from search.models import Collection, Role
from tests.feedback.driving import STAFF, edited, on, run_of
from tests.people import world
from tests.search.samples import OFFICES

QUESTION = "How many people work in the Oslo office, asks Quillon?"
ERASURE = "/api/v1/account/erasure/"


def tables_with(word):
    return {model.__name__ for model in apps.get_models() if word in repr(list(model.objects.values_list())).lower()}


@pytest.mark.filterwarnings("ignore:StreamingHttpResponse must consume")
def test_the_export_holds_everything_and_erasure_leaves_nothing(make_collection, api, api_as, person):
    notes = make_collection(OFFICES[:2])
    leaver = person("quillon", notes)
    his, rita, bea = (api_as(each) for each in (leaver, person("rita", notes), person("bea", notes)))
    diary = make_collection(slug="diary", owner=leaver)
    diary.documents.create(source="quillon.txt", text="Dear diary", filename="../a.txt", file=ContentFile(b"Dear", "a"))

    asked = run_of(his, QUESTION, depth="fast", style={"instruction": "As Quillon likes it"})
    asked = edited(his, asked, on(asked, "oslo", "pin"), {"op": "add_subquery", "text": "Oslo canteen"})
    ritas = run_of(rita, STAFF, depth="fast")
    rewritten = {"op": "rewrite_sentence", "sentence": ritas["answer"]["sentences"][0]["id"], "text": "Ask Quillon."}
    built_on = [
        edited(rita, asked, on(asked, "bergen", "exclude")),
        edited(rita, edited(his, ritas, rewritten), {"op": "rate", "value": -1}),
    ]
    api.delete(f"{world.BASE}documents/{notes.documents.get(source='bergen').pk}/")  # which blanks an event first
    blueprint = {
        "title": "Staff",
        "patterns": ["How many people work in {a}?"],
        "steps": [{"op": "cut", "position": 1}],
    }
    here = f"/api/v1/templates/{his.post('/api/v1/templates/', blueprint).json()['id']}/"
    his.put(f"{here}publication/", {"visibility": "everyone", "price": 5, "version": 1})
    rita.post(f"{here}purchase/", {"price": 5})
    settlement.settle(timezone.now() + 2 * settlement.ESCROW_TIMEOUT)
    bea.post(f"{here}purchase/", {"price": 5})
    queue.hurry(notes.pk, timedelta(hours=1))

    archive = ZipFile(io.BytesIO(b"".join(his.get("/api/v1/account/export/", headers={"Accept": "application/zip"}))))
    lines = {name: list(map(json.loads, archive.open(name))) for name in archive.namelist() if name.endswith(".jsonl")}
    assert [run["question"] for run in lines["runs.jsonl"]] == [QUESTION, QUESTION, STAFF]
    assert {event["kind"] for event in lines["feedback.jsonl"]} >= {"pin", "add_subquery", "rewrite_sentence"}
    assert lines["templates.jsonl"][0]["versions"][0]["title"] == "Staff"
    assert lines["collections/diary/documents.jsonl"][0]["text"] == "Dear diary"
    assert archive.read(f"collections/diary/files/{diary.documents.get().pk}-.._a.txt") == b"Dear"
    assert json.load(archive.open("store.json"))["balance"] == 25
    assert {each["slug"]: each["role"] for each in json.load(archive.open("account.json"))["collections"]} == {
        "notes": "reader",
        "diary": "owner",
    }

    assert tables_with("quillon") >= {"User", "Run", "Event", "LoggedQuery", "Case", "Review", "Document"}
    assert his.post(ERASURE, {"username": "rita"}).status_code == 400
    assert his.post(ERASURE, {"username": "quillon"}).status_code == 204
    assert tables_with("quillon") == set()
    assert his.get("/api/v1/account/").status_code == 401

    assert Entry.objects.aggregate(sum=Sum("amount")) == Account.objects.aggregate(sum=Sum("balance")) == {"sum": 0}
    assert [each.get("/api/v1/wallet/").json()["balance"] for each in (rita, bea)] == [15, 20]
    assert [each["title"] for each in rita.get("/api/v1/templates/?only=mine").json()["results"]] == ["Staff"]
    assert [edited(rita, run, {"op": "cut", "position": 1})["question"] for run in built_on] == ["…", STAFF]
    assert "55" in rita.get(f"/api/v1/runs/{ritas['id']}/").json()["answer"]["text"]


def test_collections_pass_to_another_owner_and_none_that_others_use_goes_unasked(db, person, signed_in):
    ada = person("ada")
    passed, shared, _ = (collections.create(ada, slug) for slug in ("passed", "shared", "private"))
    person("gone", passed, Role.OWNER, is_active=False)
    heir, _ = (person(name, passed, Role.OWNER) for name in ("zoe", "ben"))
    person("rita", shared)
    browser = signed_in(ada)
    assert "Passes to zoe." in browser.get("/accounts/erase/").text
    refused = browser.post("/accounts/erase/", {"username": "ada"})
    assert "Others use these collections: shared." in refused.text
    assert Collection.objects.filter(owner=ada).count() == 3

    assert "is erased" in browser.post("/accounts/erase/", {"username": "ada", "delete_shared": "on"}, follow=True).text
    assert list(Collection.objects.values_list("slug", "owner")) == [("passed", heir.pk)]
    assert not User.objects.filter(username="ada").exists()
