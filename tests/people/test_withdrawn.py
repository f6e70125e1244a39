"""A document whose file is gone or unreadable leaves search at once, and comes back whole."""

from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from feedback.models import Event, Vote
from search import tasks
from search.connectors import actions as sources
from search.ingest import worker
from search.models import Role
from search.restrictions.actions import restrict
from search.restrictions.audience import Audience
from tests.feedback.driving import edited, on, run_of
from tests.people.folders import Watched

BASE = "/api/v1/collections/notes/"
FERRY, LUNCH = "The ferry leaves at nine from the north pier.", "Lunch is served at noon."
QUESTION = "When does the ferry leave?"


@pytest.fixture
def notes(make_collection):
    return make_collection()


@pytest.fixture
def folder(notes, tmp_path):
    watched = Watched(notes, tmp_path / "docs", {"ferry.md": FERRY, "lunch.md": LUNCH})
    watched.sync()
    return watched


def withdrawn(api):
    return {row["source"]: row["reason"] for row in api.get(f"{BASE}withdrawn/").json()["results"]}


def again(api, run):
    return api.get(f"/api/v1/runs/{run['id']}/").json()


@pytest.mark.parametrize("name", ["ferry.md", "boats/times.md"])
def test_a_file_that_returns_has_its_votes_and_its_answers(folder, notes, api, name):
    first = run_of(api, QUESTION)
    pinned = edited(api, first, on(first, "docs/ferry.md", "label", grade=2), on(first, "docs/ferry.md", "pin"))
    document, votes = notes.documents.get(source="docs/ferry.md"), list(Vote.objects.values())
    folder.move("ferry.md", "../ferry.md")
    folder.sync()
    assert "north pier" not in str([again(api, pinned), run_of(api, QUESTION)])
    assert api.get(f"{BASE}documents/{document.pk}/").status_code == 404
    assert api.get(BASE).json()["documents"] == 1 and withdrawn(api) == {"docs/ferry.md": "vanished"}

    folder.move("../ferry.md", name)
    folder.sync()
    assert again(api, pinned) == pinned and not withdrawn(api)
    assert notes.documents.searchable().get(source=f"docs/{name}") == document
    assert votes and {vote["id"] for vote in votes} <= set(Vote.objects.values_list("pk", flat=True))
    assert not Event.objects.filter(blanked=True).exists()
    assert run_of(api, QUESTION)["answer"]["text"] == FERRY


@pytest.mark.parametrize(("days", "is_kept"), [(29, True), (31, False)])
def test_the_grace_period_ends(folder, notes, days, is_kept):
    file = notes.documents.get(source="docs/ferry.md").file.name
    (folder.root / "ferry.md").unlink()
    folder.write({"lunch.md": ""})
    folder.sync()
    notes.documents.update(withdrawn=timezone.now() - timedelta(days=days))
    tasks.sweep()
    assert notes.documents.filter(source="docs/ferry.md").exists() == default_storage.exists(file) == is_kept
    assert notes.documents.filter(source="docs/lunch.md").exists()


@pytest.mark.parametrize("content", ["", "\0\1\2" * 50])
def test_an_emptied_or_damaged_file_stops_answering_until_it_is_mended(folder, api, content):
    folder.write({"ferry.md": content})
    folder.sync()
    assert "nine" not in str(run_of(api, QUESTION)) and withdrawn(api) == {"docs/ferry.md": "unreadable"}
    folder.write({"ferry.md": FERRY.replace("nine", "ten")})
    folder.sync()
    assert "ten" in run_of(api, QUESTION)["answer"]["text"] and not withdrawn(api)


def test_an_emptied_jsonl_file_stops_answering(folder, api):
    for content in ('{"id": 1, "text": "Bikes go free."}', ""):
        folder.write({"rows.jsonl": content})
        folder.sync()
    assert withdrawn(api) == {"docs/rows.jsonl#1": "unreadable"}


def test_after_a_bad_upload_the_old_version_can_be_put_back(notes, api, owner, signed_in):
    for content in (FERRY, " "):
        api.post(f"{BASE}documents/", {"file": SimpleUploadedFile("a.txt", content.encode())}, format="multipart")
        worker.drain(notes.pk, 60)
    browser = signed_in(owner)
    page = browser.get("/c/notes/documents/").text
    assert "Its earlier version is withdrawn" in page and "1 document is withdrawn" in page
    assert "nine" not in str(run_of(api, QUESTION)) and "0 documents" in browser.get("/collections/").text
    browser.post("/c/notes/withdrawn/put-back/", {"document": notes.documents.get().pk})
    assert run_of(api, QUESTION)["answer"]["text"] == FERRY


@pytest.mark.parametrize("how", ["api", "page", "source"])
def test_a_deliberate_delete_is_immediate(folder, notes, api, owner, signed_in, how):
    document = notes.documents.get(source="docs/ferry.md")
    (folder.root / "ferry.md").unlink()
    folder.sync()
    if how == "api":
        api.delete(f"{BASE}documents/{document.pk}/")
    elif how == "page":
        signed_in(owner).post("/c/notes/withdrawn/delete/", {"document": document.pk})
    else:
        sources.remove(folder.source, keep_documents=False)
    assert not notes.documents.filter(pk=document.pk).exists() and not default_storage.exists(document.file.name)


def test_a_contributor_cannot_see_or_touch_a_withdrawn_document_that_is_restricted(folder, notes, person, signed_in):
    restrict(notes, "docs/ferry.md", Audience())
    (folder.root / "ferry.md").unlink()
    folder.sync()
    browser, document = signed_in(person("carl", notes, Role.CONTRIBUTOR)), notes.documents.withdrawn().get()
    assert "No document is withdrawn" in browser.get("/c/notes/withdrawn/").text
    for action in ("put-back", "delete"):
        browser.post(f"/c/notes/withdrawn/{action}/", {"document": document.pk})
    assert notes.documents.withdrawn().get() == document


def test_an_old_answer_says_that_its_source_has_changed(folder, api, owner, signed_in):
    run = run_of(api, QUESTION)
    folder.write({"ferry.md": f"{FERRY}\n\n# Bikes\n\nBikes go free."})
    folder.sync()
    assert again(api, run)["notices"] == []
    folder.write({"ferry.md": FERRY.replace("nine", "ten")})
    folder.sync()
    (notice,) = again(api, run)["notices"]
    assert "“ferry” has changed" in notice and notice in signed_in(owner).get(f"/runs/{run['id']}/").text
