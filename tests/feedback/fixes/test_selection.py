"""Words selected in the reader become the answer."""

import pytest
from django.core.files.base import ContentFile
from django.test import Client

from feedback.models import Fix
from search.ingest import actions, intake, worker
from tests.feedback.driving import run_of
from tests.feedback.fixes.driving import WIFI, answer

GUIDE = """# Desks

Book a desk in Roomy. Bookings open on Friday.

# Lockers

Lockers are free. Ask Kim for a key.

| Office | Floor |
|---|---|
| Oslo | second |
| Bergen | second |
"""


@pytest.fixture
def guide(handbook):
    actions.submit(handbook, [intake.from_file(ContentFile(GUIDE.encode(), "guide.md"))])
    worker.drain(handbook.pk, 600)
    return handbook.documents.get(source="guide.md")


@pytest.fixture
def select(guide, api, owner):
    run = run_of(api, WIFI, limit=1)

    def select(words, near=0, user=owner, headers={"HX-Request": "true"}):  # noqa: B006
        client = Client()
        client.force_login(user)
        form = {"document": guide.pk, "words": words, "near": near}
        return client.post(f"/runs/{run['id']}/selection/", form, headers=headers, follow=True)

    return select


def quotes(api):
    return [(cited["passage"], cited["quote"]) for said in answer(api)["sentences"] for cited in said["citations"]]


def test_a_selection_spans_passages_that_were_not_listed_however_it_is_spaced(select, api):
    assert select("pen  on\u00a0Friday.\r\nLockers\r\nLockers are fr").headers["HX-Redirect"]
    passages, chosen = zip(*quotes(api), strict=True)
    assert chosen == ("open on Friday.", "Lockers", "Lockers are free") and len(set(passages)) == 2


def test_of_two_copies_of_the_words_the_selected_one_is_quoted(select, guide, api):
    select("second", guide.text.rindex("second") - 2)
    assert "Bergen" in answer(api)["text"] and "Oslo" not in answer(api)["text"]


def test_a_selection_that_cannot_be_mapped_is_refused(select):
    assert "Select the words" in select(" . ").text
    assert "could not be found" in select("Lockers cost ten crowns").text
    assert "could not be found" in select("Lockers", 10**17, headers={}).text
    assert "too long" in select("word " * 1100).text
    assert not Fix.objects.exists()


def test_a_restricted_document_cannot_be_probed(select, api, member, handbook):
    api.post("/api/v1/collections/notes/restrictions/", {"source": "guide.md", "users": ["olive"]})
    rita = member("rita", handbook)
    assert [select(words, user=rita).status_code for words in ("Lockers", "Bicycles")] == [404, 404]
