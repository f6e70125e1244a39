"""Most pages only read stored rows, so these fixtures store them directly and load no model."""

import pytest
from django.test import Client

from search.core.answer import Sentence
from search.core.evidence import Citation, Evidence
from search.core.passage import Passage
from search.core.plan import Plan
from search.core.record import Record


@pytest.fixture(autouse=True)
def _runs_stay_running(monkeypatch):
    monkeypatch.setattr("search.runs.execution.start", lambda run: None)


@pytest.fixture
def owner(db, django_user_model):
    return django_user_model.objects.create_user("olive")


@pytest.fixture
def notes(owner):
    from search.collections import actions

    return actions.create(owner, "notes", name="Field notes")


@pytest.fixture
def client_of(django_user_model):
    def client_of(name, **fields):
        client = Client()
        client.force_login(django_user_model.objects.get_or_create(username=name, defaults=fields)[0])
        return client

    return client_of


@pytest.fixture
def olive(client_of, notes):
    return client_of("olive")


@pytest.fixture
def stranger(client_of, notes):
    return client_of("sam")


@pytest.fixture
def reader(client_of, notes, django_user_model):
    client = client_of("rita")
    notes.memberships.create(user=django_user_model.objects.get(username="rita"))
    return client


@pytest.fixture
def store(notes):
    from search.ingest import intake

    def store(text="Ducks swim. Ducks eat grass.", source="ducks.md", **fields):
        job = intake.from_record({"source": source, "text": text}, "test")
        defaults = {"text": job.text, "layout": job.layout, **fields}
        return notes.documents.update_or_create(source=source, defaults=defaults)[0]

    return store


@pytest.fixture
def answered(notes, owner, store):
    """A finished run that quotes a document. `record` overrides fields of its record."""
    from search.models import Run

    def answered(question="What do ducks eat?", document=None, quote="Ducks eat grass.", record=None, **fields):
        document = document or store()
        start = max(0, document.text.rindex(quote) - 12)
        passage = Passage(7, document.pk, document.source, document.title, "", document.text[start:][:500], start)
        run = Run(collection=notes, question=question, limit=10)
        for name, value in ({"user": owner, "session": "s", "depth": "auto", "status": "done"} | fields).items():
            setattr(run, name, value)
        stages = {
            "plan": Plan.from_texts(question, [question]),
            "evidence": (Evidence(passage, 1.0, kept=True),),
            "sentences": (Sentence(quote, "source", (Citation(7, quote),)),),
        }
        run.record = Record(**stages | (record or {}))
        run.save()
        return run

    return answered
