"""After an upgrade, stored files are read again and keep their feedback."""

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from feedback.memory import voting
from feedback.models import Fix, Vote
from feedback.refresh import refresh
from search.ingest import actions, intake, queue, worker
from tests.feedback.driving import edited, item, on, run_of

TEXT = "# Taxi\n\nA taxi won’t cost more than €40.\n\n# Hotel\n\nA hotel can’t cost more than €200.\n\n# Bus\n\nFree."


@pytest.fixture
def garbled(make_collection):
    """Its text was decoded wrongly, and its file is sound."""
    notes = make_collection()
    actions.submit(notes, [intake.from_file(ContentFile(TEXT.encode().decode("cp1252").encode(), "costs.md"))])
    worker.drain(notes.pk, 60)
    document = notes.documents.get()
    with default_storage.open(document.file.name, "wb") as file:
        file.write(TEXT.encode())
    return document


def test_the_text_is_mended_and_a_vote_follows_its_passage(garbled, api):
    notes, run = garbled.collection, run_of(api, "How much may a hotel cost?")
    graded = edited(api, run, on(run, "costs.md", "label", grade=2))
    notes.documents.update(reread_attempts=3)
    assert queue.progress(notes).pending and notes.pk in queue.collections_with_work()
    worker.drain(notes.pk, 60)
    voting.follow(notes.live_index())

    document = notes.documents.get()
    assert (document.pk, document.updated, document.reread_attempts) == (garbled.pk, garbled.updated, 0)
    assert "â" in garbled.text and "â" not in document.text
    voted = notes.live_index().passages.get(pk=Vote.objects.get(value__gt=0).passage)
    assert voted.text == "Hotel\n\nA hotel can’t cost more than €200."
    assert api.get(f"/api/v1/runs/{graded['id']}/").json() == graded


@pytest.mark.parametrize("fault", ["missing", "empty"])
def test_a_file_that_cannot_be_read_again_keeps_its_text(garbled, fault):
    default_storage.delete(garbled.file.name)
    if fault == "empty":
        default_storage.save(garbled.file.name, ContentFile(b""))
    garbled.collection.documents.update(reread_attempts=3)
    worker.drain(garbled.collection_id, 60)
    document = garbled.collection.documents.searchable().get()
    assert (document.text, document.reread_attempts) == (garbled.text, 0)
    assert "could not be read again" in document.unread[0]["template"]


def read_again_as(page, notes):
    with default_storage.open(notes.documents.get().file.name, "wb") as file:
        file.write(page.encode())
    notes.documents.update(reread_attempts=3)
    worker.drain(notes.pk, 60)
    refresh(notes.pk)


@pytest.fixture
def misread(make_collection):
    notes, page = make_collection(), b"<p>Water may hold 106 cells a litre, and is tested every 2 weeks.</p>"
    actions.submit(notes, [intake.from_file(ContentFile(page, "water.html"))])
    worker.drain(notes.pk, 60)
    return notes


def test_a_document_whose_text_was_all_hidden_is_withdrawn(misread):
    read_again_as("<p hidden>Water may hold 106 cells a litre.</p>", misread)
    assert misread.documents.get().withdrawal == "unreadable"


@pytest.mark.parametrize(("text", "is_stale"), [("At most 106 cells.", True), ("It is tested every 2 weeks.", False)])
def test_a_written_answer_needs_review_if_it_gives_a_figure_that_was_misread(misread, api, text, is_stale):
    run = run_of(api, "What are the rules for water?")
    edited(api, run, {"op": "write_answer", "text": text, "passages": [item(run, "water.html")["passage"]]})
    refresh(misread.pk)
    read_again_as("<p>Water may hold 10<sup>6</sup> cells a litre, and is tested every 2 weeks.</p>", misread)
    assert Fix.objects.get().stale == is_stale
