import pytest
from rest_framework.test import APIClient

from search.models import Collection

URL = "/api/v1/collections/"


def test_create_read_change_and_delete(api):
    made = api.post(URL, {"slug": "notes"})
    assert made.status_code == 201
    assert (
        made.json().items() >= {"owner": "olive", "public": False, "documents": 0, "passages": 0, "pending": 0}.items()
    )
    changed = api.patch(f"{URL}notes/", {"name": "笔记", "methods": {"retriever": "keyword"}}).json()
    assert (changed["name"], changed["methods"]) == ("笔记", {"retriever": "keyword"})
    assert [each["slug"] for each in api.get(URL).json()["results"]] == ["notes"]
    assert api.delete(f"{URL}notes/").status_code == 204
    assert api.get(f"{URL}notes/").status_code == 404


def test_bad_fields_are_named(api):
    api.post(URL, {"slug": "taken"})
    bodies = {
        "slug": {"slug": "taken"},
        "name": {"slug": "a", "name": "\x00"},
        "methods": {"slug": "a", "methods": {"retriever": "x"}},
    }
    for field, body in bodies.items():
        reply = api.post(URL, body)
        assert (reply.status_code, list(reply.json())) == (400, [field])
    assert Collection.objects.count() == 1


def test_only_an_operator_names_a_model(api):
    assert api.post(URL, {"slug": "a", "encoder": "some/model"}).status_code == 403


def test_a_repeat_with_the_same_key_counts_once(api):
    key = {"Idempotency-Key": "one"}
    first, second = (api.post(URL, {"slug": "notes"}, headers=key) for _ in range(2))
    assert (second.status_code, second.json()) == (201, first.json())
    assert api.post(URL, {"slug": "other"}, headers=key).status_code == 422


@pytest.mark.parametrize("body", ["{", "[" * 100_000, "[]", "null", b"\xff", '{"slug": NaN}'], ids=range(6))
def test_malformed_json_is_a_400(api, body):
    assert api.post(URL, body, content_type="application/json").status_code == 400


def test_the_schema_is_valid_and_its_page_needs_no_token(transactional_db, tmp_path):
    from django.core.management import call_command

    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert "/api/v1/runs/" in (tmp_path / "schema.yaml").read_text()
    assert APIClient().get("/api/v1/").status_code == 200
    assert APIClient().post("/api/v1/runs").json()["detail"].startswith("There is no such route")
