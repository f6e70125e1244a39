import asyncio
import errno
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from search import tasks
from search.ingest import actions, intake
from search.models import Job
from whetstone.http.request_size import limit_request_size
from whetstone.operations.storage import Storage
from whetstone.runtime import disk

DOCUMENTS = "/api/v1/collections/notes/documents/"
FULL = "disk is full"


@pytest.fixture
def fill(monkeypatch):
    """Leave less free than the reserve."""
    return lambda: monkeypatch.setattr(disk, "RESERVE_BYTES", 1 << 62)


@pytest.fixture
def refuse_writes(transactional_db):
    """Have PostgreSQL fail writes to a table, as it does when it cannot extend the table's file."""
    with connection.cursor() as cursor:
        cursor.execute("CREATE FUNCTION no_space() RETURNS trigger AS 'BEGIN RAISE disk_full; END' LANGUAGE plpgsql")
    trigger = "CREATE TRIGGER no_space BEFORE INSERT OR UPDATE ON {} EXECUTE FUNCTION no_space()"
    yield lambda table: connection.cursor().execute(trigger.format(table))
    connection.cursor().execute("DROP FUNCTION no_space CASCADE")


def upload(api, size):
    return api.post(DOCUMENTS, {"file": SimpleUploadedFile("new.txt", b"x" * size)}, format="multipart")


def test_on_a_full_disk_uploads_are_refused_and_searches_go_on(notes, api, client, fill, monkeypatch):
    before = list(Storage().in_folder())
    fill()
    for size in (10, 100_000):
        reply = upload(api, size)
        assert (reply.status_code, reply["Retry-After"]) == (507, "60") and FULL in reply.json()["detail"]
    assert list(Storage().in_folder()) == before and not notes.jobs.filter(source="new.txt").exists()
    assert api.post("/api/v1/runs/", {"collection": "notes", "question": "ferry"}).status_code == 201
    assert (client.get("/healthz").status_code, client.get("/healthz/live").status_code) == (503, 200)
    monkeypatch.undo()
    assert (client.get("/healthz").status_code, upload(api, 10).status_code) == (200, 202)


def test_a_write_that_the_database_refuses_is_explained_in_the_senders_form(notes, api, client, refuse_writes):
    client.force_login(notes.owner)
    before = list(Storage().in_folder())
    for table in ("search_run", "search_job", "search_collection"):
        refuse_writes(table)
    asked = api.post("/api/v1/runs/", {"collection": "notes", "question": "ferry"}, HTTP_ACCEPT="text/html, */*")
    chat = api.post("/v1/chat/completions", {"model": "notes", "messages": [{"role": "user", "content": "ferry"}]})
    page = client.post("/collections/", {"name": "Other", "slug": "other"}, HTTP_ACCEPT="text/html")
    assert [each.status_code for each in (asked, chat, page, upload(api, 10))] == [507] * 4
    assert FULL in asked.json()["detail"] and FULL in chat.json()["error"]["message"]
    assert FULL in page.text and "<h1>" in page.text
    assert list(Storage().in_folder()) == before


def test_an_external_databases_full_disk_shows_in_the_probe(api, client, refuse_writes, settings):
    settings.WHETSTONE_DATABASE_URL = "postgresql://elsewhere"
    refuse_writes("search_collection")
    assert api.post("/api/v1/collections/", {"slug": "other"}).status_code == 507
    assert client.get("/healthz").status_code == 503


def test_a_session_that_cannot_be_saved_is_explained(owner, client, refuse_writes):
    owner.set_password("a long password")
    owner.save()
    refuse_writes("django_session")
    client.raise_request_exception = False
    reply = client.post(
        "/accounts/login/", {"username": "olive", "password": "a long password"}, HTTP_ACCEPT="text/html"
    )
    assert reply.status_code == 507 and FULL in reply.text


def test_any_other_fault_is_json_to_the_api(api, monkeypatch):
    monkeypatch.setattr("search.access.collections", lambda *_: 1 / 0)
    api.raise_request_exception = False
    reply = api.get("/api/v1/collections/")
    assert reply.status_code == 500 and "on the server" in reply.json()["detail"]


def test_a_body_that_cannot_be_spooled_is_explained():
    sent = []

    async def spool(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    async def send(message):
        sent.append(message)

    asyncio.run(limit_request_size(spool, 100)({"type": "http"}, None, send))
    assert sent[0]["status"] == 507 and FULL in json.loads(sent[1]["body"])["detail"]


def test_background_work_waits_for_space(notes, fill, monkeypatch):
    (job,) = actions.submit(notes, [intake.from_record({"source": "late.md", "text": "It is late."}, "test")])
    fill()
    assert tasks.ingest.apply([notes.pk]).state == "IGNORED" and Job.objects.get(pk=job.pk).status in Job.PENDING
    assert tasks.sweep.apply().state == "SUCCESS"
    monkeypatch.undo()
    tasks.ingest.apply([notes.pk])
    assert Job.objects.get(pk=job.pk).status == Job.Status.DONE
