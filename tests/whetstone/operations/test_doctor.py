import json
import time

from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection

from feedback.store import ledger
from search.index import tables
from tests.whetstone.conftest import installation  # noqa: F401
from whetstone.celery import app
from whetstone.operations import tasks
from whetstone.operations.doctor import services
from whetstone.operations.doctor.runner import run_checks
from whetstone.operations.metrics import totals
from whetstone.operations.models import Sample


def faults():
    return {each.check: f"{each.detail} {each.correction}" for each in run_checks() if each.status == "fail"}


def test_each_fault_is_named_with_its_remedy_and_reindex_mends_an_index(notes, owner, ask, settings, monkeypatch):
    ledger.account(owner.pk)
    tasks.sweep()
    assert faults() == {}

    default_storage.delete(notes.documents.get().file.name)
    tables.execute(notes.live_index(), "DROP TABLE {vectors}")
    connection.cursor().execute("SET session_replication_role = replica; DELETE FROM feedback_entry; RESET ALL")
    Sample.objects.filter(name=totals.SWEEP.name).update(value=time.time() - 600)
    monkeypatch.setattr(services, "other_sessions", lambda: 1)
    monkeypatch.setattr(services, "_FIRST_SWEEP_SECONDS", 0)
    settings.DEBUG, settings.WHETSTONE_HOST = True, "0.0.0.0"
    found = faults()
    assert set(found) == {"files", "indexes", "ledger", "workers", "exposure"}
    assert "'ferry.txt' in notes" in found["files"] and "whetstone reindex --collection notes" in found["indexes"]

    with app.connection_for_write() as broker:
        broker.default_channel.client.flushdb()
    assert "whetstone scheduler" in faults()["workers"]
    tasks.sweep.delay()
    assert "whetstone worker" in faults()["workers"]

    call_command("reindex", "--all")
    assert "indexes" not in faults() and "noon" in ask(notes, "When does the ferry leave?").record.answer


def test_another_secret_key_is_noticed(client, owner, settings):
    client.force_login(owner)
    settings.SECRET_KEY = "another machine's"
    found = next(each for each in run_checks() if each.check == "secret key")
    assert found.status == "warning" and "WHETSTONE_SECRET_KEY" in found.correction


def test_it_works_when_no_service_does(installation, free_port):  # noqa: F811
    dead = {
        "WHETSTONE_DATABASE_URL": f"postgresql://ada:hunter2@127.0.0.1:{free_port}/notes",
        "WHETSTONE_BROKER_URL": f"redis://:hunter2@127.0.0.1:{free_port}/0",
    }
    done = installation.run("doctor", "--json", **dead)
    found = {each["check"]: each for each in json.loads(done.stdout)}
    assert [found[name]["status"] for name in ("home", "database", "broker", "files")] == "ok fail fail skipped".split()
    assert "WHETSTONE_BROKER_URL" in found["broker"]["detail"]
    assert done.returncode == 1 and "hunter2" not in done.stdout + done.stderr
