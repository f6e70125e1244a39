"""The API, the page and the command."""

import time

import pytest
from django.core.management import call_command
from rest_framework.test import APIClient

from search.connectors import tasks
from search.connectors.models import Source
from search.ingest import queue
from search.messages import Problem
from search.models import Collection, Role

API = "/api/v1/collections/notes/"


@pytest.fixture
def member(notes, django_user_model):
    def member(role, name="mia"):
        user = django_user_model.objects.create_user(name)
        notes.memberships.create(user=user, role=role)
        return user

    return member


def api_of(user):
    (client := APIClient()).force_authenticate(user)
    return client


def test_a_source_through_the_api(notes, operator, tmp_path, sync):
    api = api_of(operator)
    (tmp_path / "a.md").write_text("A")
    made = api.post(f"{API}sources/", {"location": str(tmp_path)}).json()
    one = f"{API}sources/{made['id']}/"
    assert (made["kind"], made["status"], api.get(API).json()["pending"]) == ("folder", "waiting", 1)
    sync(Source.objects.get())
    assert [(each["status"], each["documents"]) for each in api.get(f"{API}sources/").json()["results"]] == [
        ("synced", 1)
    ]
    assert api.patch(one, {"paused": True}).json()["status"] == "paused" and api.get(API).json()["pending"] == 0
    assert api.post(f"{one}sync/").json()["status"] == "waiting"
    assert api.patch(one, {"location": "/"}).status_code == 400
    assert api.delete(f"{one}?keep_documents=true").status_code == 204
    assert notes.documents.count() == 1 and api.get(one).status_code == 404


def test_mistakes_are_refused(notes, operator, tmp_path, site):
    api = api_of(operator)
    for name in ("one/docs", "two/docs"):
        (tmp_path / name).mkdir(parents=True)
    assert api.post(f"{API}sources/", {"location": f"{tmp_path}/one/docs"}).status_code == 201
    with_password = site.url.replace("//", "//a:b@")
    for location in ("docs", "/", f"{tmp_path}/none", f"{tmp_path}/two/docs", "http://", "http://[", with_password):
        assert "location" in api.post(f"{API}sources/", {"location": location}).json()
    assert "rate" in api.post(f"{API}sources/", {"location": site.url, "rate": 0}).json()
    assert "SEARXNG" in api.put(f"{API}web/", {"enabled": True}).json()["enabled"][0]
    assert Source.objects.count() == 1


def test_owners_manage_sources_and_only_operators_name_paths(member, client, tmp_path, site):
    owner, contributor = member(Role.OWNER), member(Role.CONTRIBUTOR, "carl")
    for path in (tmp_path, tmp_path / "none"):
        assert api_of(owner).post(f"{API}sources/", {"location": str(path)}).status_code == 403
    assert api_of(contributor).get(f"{API}sources/").status_code == 403
    client.force_login(owner)
    assert client.post("/c/notes/synced/", {"kind": "folder", "location": tmp_path, "minutes": 1}).status_code == 403
    fields = {"kind": "site", "location": site.url, "minutes": 60, "depth": 1, "pages": 5, "rate": 6000}
    assert client.post("/c/notes/synced/", fields).status_code == 302
    assert "already has" in client.post("/c/notes/synced/", fields).text
    assert Source.objects.get().pages == 5


def test_the_page_shows_errors_and_its_buttons_work(notes, operator, client, site, sync):
    source = notes.sources.create(kind="site", location=f"{site.url}/", minutes=7, rate=6000)
    sync(source)
    client.force_login(operator)
    one = f"/c/notes/synced/{source.pk}/"
    assert "404 Not Found" in client.get("/c/notes/synced/").text and "Every 7 minutes" in client.get(one).text
    assert "Paused" in client.post(f"{one}sync/", {"paused": "yes"}, follow=True).text
    assert "Waiting" in client.post(f"{one}sync/", follow=True).text
    client.post(one, {"minutes": 7, "depth": 9, "pages": 5, "rate": 60})
    assert Source.objects.get().depth == 9
    assert "none yet" in client.post(f"{one}remove/", follow=True).text


def test_the_command_adds_and_a_worker_keeps_it_fresh(worker, tmp_path, capsys):
    (root := tmp_path / "docs").mkdir()
    (root / "ferry.md").write_text("The ferry leaves at nine.")
    (root / "rows.jsonl").write_text('{"id": 1, "text": "High water is at noon."}')
    with pytest.raises(Problem, match="no such folder"):
        call_command("sources", "add", str(root / "none"), "--collection=c")
    call_command("sources", "add", str(root), "--collection=c")
    assert f"synced   {root}: 2 documents" in capsys.readouterr().out
    collection = Collection.objects.get()

    (root / "rows.jsonl").unlink()
    Source.objects.update(due="2000-01-01T00:00Z")
    tasks.sweep()
    deadline = time.monotonic() + 300
    while queue.progress(collection).pending and time.monotonic() < deadline:
        time.sleep(0.1)
    assert [document.text for document in collection.documents.searchable()] == ["The ferry leaves at nine."]
    call_command("sources", "remove", str(root), "--collection=c")
    assert not collection.documents.exists()
