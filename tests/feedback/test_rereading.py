"""After an upgrade, stored files are read again and keep their feedback."""

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from feedback.memory import voting
from feedback.models import Vote
from search.ingest import actions, intake, queue, worker
from tests.feedback.driving import edited, on, run_of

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
