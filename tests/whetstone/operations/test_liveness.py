import time
from datetime import timedelta

from django.utils import timezone

from feedback import actions
from feedback.models import Event
from search.core import edits
from search.models import Run
from search.runs import execution, heartbeat
from search.runs.actions import Asker

EDITS = [{"op": "rate", "value": 1}]


def orphan(notes, owner, ask):
    """An edit that was stored by a process that then died."""
    parent = ask(notes, "ferry")
    child, _ = actions.correct(Asker(owner), parent, edits.parse(EDITS))
    Run.objects.filter(pk=child.pk).update(updated=timezone.now() - timedelta(hours=1))
    return parent, child


def test_a_repeat_takes_over_an_orphan_and_logs_its_edit_once(notes, owner, ask, api):
    parent, child = orphan(notes, owner, ask)
    reply = api.post(f"/api/v1/runs/{parent.pk}/edits/", {"edits": EDITS}).json()
    assert (reply["id"], reply["status"], Event.objects.filter(kind="rate").count()) == (str(child.pk), "done", 1)


def test_a_run_that_was_given_up_is_not_acknowledged_later(notes, owner, ask):
    _, child = orphan(notes, owner, ask)
    execution.fail_abandoned()
    execution.execute(child)
    assert (child.status, Event.objects.filter(kind="rate").count()) == ("failed", 0)


def test_a_slow_run_is_no_orphan(notes, owner, ask, monkeypatch):
    _, child = orphan(notes, owner, ask)
    monkeypatch.setattr(heartbeat, "BEAT_SECONDS", 0.01)
    with heartbeat.keep_alive(child):
        for _ in range(3000):
            if Run.objects.get(pk=child.pk).updated > child.updated:
                break
            time.sleep(0.01)
    assert not heartbeat.adopt(child)
