import pytest
from django.db import OperationalError, connections

from search import jobs
from search.messages import Problem
from search.models import Index


def kind_of(work, **fields):
    return jobs.JobKind("test", jobs.Lock.TRAINING, work, **{"due": list, **fields})


def failing(error):
    def work(subject):
        raise error

    return kind_of(work, give_up=lambda subject, problem: (subject, str(problem)))


def test_a_failed_job_is_given_up_with_a_message_for_its_reader(db, caplog):
    assert failing(Problem("No such folder."))(7) == (7, "No such folder.")
    assert failing(KeyError("secret"))(7) == (7, "An unexpected error (KeyError); the server's log has more.")
    assert "secret" in caplog.text


def test_neither_a_stop_nor_a_database_outage_fails_a_job(db):
    assert failing(jobs.Stopped())(7) is None
    with pytest.raises(OperationalError):
        failing(OperationalError())(7)


def test_a_lock_holds_back_its_own_subject_or_all_of_an_exclusive_kind(db):
    other = connections.create_connection("default")
    other.cursor().execute("SELECT pg_advisory_lock(%s, 0)", [0x5748_0003])
    turns = kind_of(str)(0), kind_of(str)(7), kind_of(str, exclusive=True)(7)
    other.cursor().execute("SELECT pg_advisory_unlock_all()")
    other.close()
    assert turns == (None, "7", None)


def test_attempts_run_out(db):
    Index.objects.create(format=1)
    for _ in range(2):
        jobs.count_attempt(Index.objects.all(), "interruptions", 2, "Too often.")
    with pytest.raises(Problem, match="Too often"):
        jobs.count_attempt(Index.objects.all(), "interruptions", 2, "Too often.")
    assert Index.objects.get().interruptions == 2
