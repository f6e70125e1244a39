"""The queue's faults. A second connection plays the worker; `tests/browser/test_generator.py` has a real one."""

import threading
from datetime import timedelta

import psycopg
import pytest
from django.utils import timezone

from search.inference.generation import GenerationRequest
from search.jobs import Lock
from search.messages import Problem
from search.models import GenerationJob
from search.runs import generation_queue

REQUEST = GenerationRequest("model", "Who?", ("A private passage.",), (0.0,))


@pytest.fixture
def other(service_env):
    with psycopg.connect(service_env["WHETSTONE_DATABASE_URL"], autocommit=True) as connection:
        connection.execute("SELECT pg_advisory_lock_shared(%s, 0)", [Lock.GENERATOR])
        connection.execute("LISTEN generation_jobs")
        yield connection


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        ("SELECT pg_advisory_unlock_all()", "did not answer"),
        ("""UPDATE search_errand SET reply = '{"template": "No %(x)s.", "values": {"x": "memory"}}'""", "No memory"),
    ],
)
def test_a_worker_that_dies_or_fails_leaves_no_text_behind(other, act, cause):
    worker = threading.Thread(target=lambda: list(other.notifies(timeout=60, stop_after=1)) and other.execute(act))
    worker.start()
    with pytest.raises(Problem, match=cause):
        generation_queue.write(REQUEST)
    worker.join()
    assert not GenerationJob.objects.exists()


def test_a_slow_or_busy_worker_is_given_up_on(other, monkeypatch):
    GenerationJob.objects.bulk_create(GenerationJob(brief={}) for _ in range(generation_queue.MOST_WAITING))
    generation_queue.drop_abandoned()
    with pytest.raises(Problem, match="too busy"):
        generation_queue.write(REQUEST)
    GenerationJob.objects.update(created=timezone.now() - timedelta(minutes=3))
    generation_queue.drop_abandoned()
    monkeypatch.setattr(generation_queue, "WAIT", timedelta())
    with pytest.raises(Problem, match="did not answer"):
        generation_queue.write(REQUEST)
    assert not GenerationJob.objects.exists()


def test_an_answer_waits_for_a_worker_that_is_being_started(other, settings, monkeypatch):
    settings.GENERATOR_START_SECONDS = 60
    generation_queue._first_wait_over.clear()
    workers, absent = generation_queue.workers, [0, 0]
    monkeypatch.setattr(generation_queue, "workers", lambda: absent.pop() if absent else workers())
    reply = """UPDATE search_errand SET reply = '{"text": "Ann"}'"""
    worker = threading.Thread(target=lambda: list(other.notifies(timeout=60, stop_after=1)) and other.execute(reply))
    worker.start()
    assert generation_queue.write(REQUEST).text == "Ann"
    worker.join()
