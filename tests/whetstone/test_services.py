import stat

import pytest
from django.conf import settings
from django.db import connection
from kombu.exceptions import OperationalError

from whetstone.celery import app
from whetstone.runtime import processes
from whetstone.runtime.home import Home


def test_postgres_is_private_and_set_up_for_search(db):
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT current_setting('listen_addresses'), current_setting('jit'), current_setting('server_encoding'),"
            " current_setting('server_version_num')::int / 10000, lower('É')"
        )
        assert cursor.fetchone() == ("", "off", "UTF8", 18, "é")
    assert stat.S_IMODE(Home(settings.WHETSTONE_HOME).sockets.stat().st_mode) == 0o700


def test_valkey_is_private_and_evicts_nothing(embedded_services):
    with app.connection_for_write() as broker:
        options = broker.default_channel.client.config_get("port", "maxmemory-policy")
    assert options == {"port": "0", "maxmemory-policy": "noeviction"}


def test_publishing_to_a_dead_broker_gives_up(free_port):
    with app.connection_for_write(f"redis://127.0.0.1:{free_port}/0") as broker, pytest.raises(OperationalError):
        app.send_task("search.tasks.sweep", connection=broker)


def test_a_worker_takes_the_scheduled_tasks(worker, eventually, capfd):
    for entry in settings.CELERY_BEAT_SCHEDULE.values():
        app.send_task(entry["task"])
    with app.connection_for_write() as broker:
        # The queue, and the messages that await acknowledgement.
        client = broker.default_channel.client
        eventually(lambda: worker.poll() is not None or not client.exists("whetstone", "unacked"), "the worker")
    assert worker.poll() is None
    assert "ERROR" not in capfd.readouterr().err


def test_the_secret_key_is_made_once_and_private(tmp_path):
    key = Home(tmp_path).secret_key()
    assert len(key) > 50
    assert Home(tmp_path).secret_key() == key
    assert stat.S_IMODE((tmp_path / "installation-key").stat().st_mode) == 0o600


def test_a_task_that_ends_while_the_broker_is_down_frees_its_place(embedded_services):
    valkey = embedded_services[1]
    with app.connection_for_read() as broker:
        queue = broker.SimpleQueue("outage")
        queue.channel.basic_qos(prefetch_count=1)
        queue.put("task")
        message = queue.get_nowait()
        assert not queue.channel.qos.can_consume()
        processes.kill([valkey._server])
        try:
            message.ack()
        finally:
            valkey.restart()
        assert queue.channel.qos.can_consume()
