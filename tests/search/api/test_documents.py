import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from search import limits, parsers
from search.ingest import worker
from tests.search.samples import OFFICES

BASE = "/api/v1/collections/notes/"
URL = f"{BASE}documents/"


@pytest.fixture
def collection(make_collection):
    return make_collection()


def test_a_bad_document_fails_alone_with_its_cause(api, collection):
    bad = {
        "no source": {"text": "x"},
        "no text": {"source": "a", "text": " \x00 "},
        "two ways": {"source": "b", "text": "x", "date": "01/02/2024"},
        "http://": {"source": "c", "text": "x", "url": "javascript:alert(1)"},
        "must be a string": {"source": "d", "text": ["x"]},
        "more than 500": {"source": "e" * 501, "text": "x"},
        "must be an object": 7,
    }
    reply = api.post(URL, [OFFICES[0], *bad.values()])
    good, *failed = reply.json()["jobs"]
    assert (reply.status_code, good["error"]) == (202, "")
    assert [cause for cause, job in zip(bad, failed, strict=True) if cause in job["error"]] == list(bad)
    assert api.get(BASE).json()["pending"] == 1

    worker.drain(collection.pk, 60)
    assert api.get(BASE).json().items() >= {"documents": 1, "passages": 1, "pending": 0, "failed": 7}.items()
    assert api.get(f"{BASE}jobs/?status=failed").json()["count"] == 7


def test_nul_and_lone_surrogates_are_cleaned_from_every_field(api, collection):
    body = '[{"source": "a\\u0000b", "title": "T\\ud800\\u0000", "text": "one\\u0000 two \\udc00"}]'
    assert api.post(URL, body, content_type="application/json").status_code == 202
    worker.drain(collection.pk, 60)
    document = collection.documents.get()
    assert (document.source, document.title, document.text) == ("ab", "T", "one two")


def test_the_same_source_replaces_and_says_so(api, collection):
    assert api.post(URL, OFFICES[:1]).json()["jobs"][0]["replaces"] is False
    worker.drain(collection.pk, 60)
    assert api.post(URL, [{"source": "oslo", "text": "Closed."}]).json()["jobs"][0]["replaces"] is True
    worker.drain(collection.pk, 60)
    (listed,) = api.get(f"{URL}?source=oslo").json()["results"]
    assert api.get(f"{URL}{listed['id']}/").json()["text"] == "Closed."


def test_an_upload_is_named_by_its_file_or_its_source(api, collection):
    def upload(**fields):
        file = SimpleUploadedFile("潮汐_Table.TXT", b"High water is at noon.")
        return api.post(
            URL, {"file": file, **fields}, format="multipart", headers={"Idempotency-Key": str(len(fields))}
        )

    assert upload().json() == upload().json()
    upload(source="https://example.org/tides")
    worker.drain(collection.pk, 60)
    assert set(collection.documents.values_list("source", "title", "url")) == {
        ("潮汐_Table.TXT", "潮汐 Table", ""),
        ("https://example.org/tides", "潮汐 Table", "https://example.org/tides"),
    }


def test_limits_are_refused_by_name(api, collection, monkeypatch):
    reply = api.post(URL, [{}] * (limits.DOCUMENTS_PER_REQUEST + 1))
    assert reply.status_code == 413 and "1,000" in reply.json()["detail"]
    assert api.post(URL, OFFICES[0]).status_code == 400
    assert not collection.jobs.exists()
    monkeypatch.setattr(parsers, "MAX_FILE_BYTES", 1 << 20)
    reply = api.post(URL, {"file": SimpleUploadedFile("a.txt", b"x" * (2 << 20))}, format="multipart")
    assert "1 MB" in reply.json()["jobs"][0]["error"] and not collection.jobs.get().file
