"""The background jobs give way to searches, but not for ever."""

from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from agents import tasks as agent_tasks
from agents.models import Review
from feedback import memory_queue, refresh
from feedback.models import Case, InboxEntry
from search import lulls
from search.models import Run
from tests.feedback.driving import edited, on, run_of
from tests.search.samples import OFFICES

LONG = timedelta(hours=1)


@pytest.fixture
def notes(make_collection, monkeypatch):
    monkeypatch.setattr(lulls, "LULL", LONG)
    monkeypatch.setattr(lulls, "PATIENCE", LONG)
    return make_collection(OFFICES)


@pytest.mark.parametrize(("model", "field"), [(Run, "created"), (Review, "due")], ids=["a lull", "overdue"])
def test_a_review_waits_for_a_lull_or_until_it_is_overdue(notes, api, model, field):
    run_of(api, "Where do visitors park?")
    Review.objects.update(due=timezone.now())
    agent_tasks.review(0)
    assert Review.objects.get().outcome == Review.Outcome.WAITING
    model.objects.update(**{field: F(field) - LONG})
    agent_tasks.review(0)
    assert Review.objects.get().outcome != Review.Outcome.WAITING


@pytest.mark.parametrize("model", [Run, Case], ids=["a lull", "overdue"])
def test_so_does_the_inbox_which_stays_pending_meanwhile(notes, api, model):
    run_of(api, "Which dinosaurs had feathers?")
    refresh.refresh(notes.pk, yielding=True)
    assert memory_queue.due().exists() and not InboxEntry.objects.exists()
    model.objects.update(created=F("created") - LONG)
    refresh.refresh(notes.pk, yielding=True)
    assert not memory_queue.due().exists() and InboxEntry.objects.exists()


def test_a_grade_does_not_wait(notes, api):
    run = run_of(api, "How many days of paid holiday do staff get?")
    edited(api, run, on(run, "leave", "label", grade=2))
    refresh.refresh(notes.pk, yielding=True)
    assert Case.objects.get().corrections == 1
