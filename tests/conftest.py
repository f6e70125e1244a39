"""Every test process gets a home of its own, with real PostgreSQL and Valkey that start when a test needs them."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import django
import django.conf
import httpx
import hypothesis
import platformdirs
import psutil
import pytest

from tests import markers

hypothesis.settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("repeatable")


def pytest_addoption(parser):
    parser.addoption("--record", action="store_true", help="write the expected values of tests/golden anew")


def pytest_configure(config):
    if config.getoption("numprocesses") and not hasattr(config, "workerinput"):
        # Importing the project sets it, and a worker that inherited it would load the developer's own settings.
        os.environ.pop("DJANGO_SETTINGS_MODULE", None)
        return  # this process only hands out tests, and its workers would inherit its home
    if django.conf.settings.configured:
        raise pytest.UsageError("The settings were loaded before the tests had a home. Unset DJANGO_SETTINGS_MODULE.")
    # A run that is terminated unwinds as on Ctrl-C, and so stops its services.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for name in list(os.environ):
        if name.startswith(("WHETSTONE_", "OPENAI_", "CELERY_")) and name != "WHETSTONE_CHROMIUM":
            del os.environ[name]
    # Not under pytest's own temporary folder, which `nobody` cannot enter.
    home = tempfile.mkdtemp(prefix="whetstone-test-", dir="/tmp")
    config.add_cleanup(lambda: shutil.rmtree(home, ignore_errors=True))
    cache = Path("/var/cache/whetstone") if os.geteuid() == 0 else platformdirs.user_cache_path("whetstone")
    os.environ.update(
        DJANGO_SETTINGS_MODULE="whetstone.settings",
        WHETSTONE_HOME=home,
        WHETSTONE_PREFETCH="1",  # or a server's answers would depend on when a download ends
        WHETSTONE_PROGRAMS=str(cache / "test-programs"),
    )
    if hasattr(config, "workerinput"):
        os.environ["OMP_NUM_THREADS"] = "1"  # the other test processes use the other cores
    django.setup()
    _flush_quickly()


def pytest_ignore_collect(collection_path, config):
    """A quick run does not even import the slow modules, since some of them import torch."""
    left_out = (config.rootpath / entry for entry in (markers.BROWSER, *markers.SLOW))
    if config.getoption("markexpr") == markers.QUICK and collection_path in left_out:
        return True
    return None  # False would overrule pytest's own reasons to ignore a path


def pytest_itemcollected(item):
    markers.mark_test(item)


def _flush_quickly():
    """To truncate every table after each test takes minutes in all, and to delete a few rows does not."""
    from django.db.backends.postgresql.operations import DatabaseOperations

    def sql_flush(self, style, tables, **_):
        used = set(tables) - {"django_content_type", "auth_permission"}
        deletions = (f"DELETE FROM {self.quote_name(table)}" for table in sorted(used))
        return ["; ".join(["SET LOCAL session_replication_role = replica", *deletions])]  # which turns triggers off

    DatabaseOperations.sql_flush = sql_flush


@pytest.fixture(scope="session")
def embedded_services():
    """The run's PostgreSQL and Valkey, running."""
    from whetstone.runtime import preparation

    with preparation.backing_services(migrate=False) as services:
        yield services


@pytest.fixture(scope="session")
def django_db_modify_db_settings(embedded_services):
    """pytest-django asks for this before it creates the test database."""


@pytest.fixture(autouse=True)
def _empty_cache():
    from django.core.cache import caches

    for cache in caches.all():
        cache.clear()


@pytest.fixture
def service_env(transactional_db, embedded_services):
    """The environment in which a subprocess reaches this run's test database, broker and storage."""
    from django.db import connection

    postgres, valkey = embedded_services
    database_url = postgres.url_of(connection.settings_dict["NAME"])
    return {**os.environ, "WHETSTONE_DATABASE_URL": database_url, "WHETSTONE_BROKER_URL": valkey.url}


@pytest.fixture
def worker(service_env):
    """A real Celery worker, without the scheduler. It takes only what is queued from here on."""
    from whetstone.celery import app
    from whetstone.runtime.supervisor import commands

    with app.connection_for_write() as broker:
        broker.default_channel.client.flushdb()
    with _running(commands.worker(), service_env) as process:
        yield process


@pytest.fixture
def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def server(service_env, free_port):
    """The base URL of a real ASGI server. To give it settings, change `service_env` in a fixture that comes first."""
    from whetstone.runtime.supervisor import commands

    url = f"http://127.0.0.1:{free_port}"
    with _running(commands.web("127.0.0.1", free_port), service_env) as process:
        # On a new machine the first start may download the models.
        deadline = time.monotonic() + 600
        while not _is_healthy(url):
            assert process.poll() is None, "The server exited; its output is in the captured stderr."
            assert time.monotonic() < deadline, "The server never became healthy."
            time.sleep(0.1)
        yield url


def _is_healthy(url):
    try:
        return httpx.get(f"{url}/healthz", trust_env=False, verify=False).status_code == 200
    except httpx.TransportError:
        return False


@contextmanager
def _running(command, env):
    from whetstone.runtime import processes

    process = subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL)
    try:
        yield process
    finally:
        if process.poll() is None:
            parent = psutil.Process(process.pid)
            processes.kill([parent, *parent.children(recursive=True)])
        process.wait()
