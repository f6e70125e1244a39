"""Checks of what runs: the database, the broker, the site's processes and the servers that it calls."""

import time
from contextlib import ExitStack

from django.conf import settings
from django.db import connection

from search.inference import remote_encoder, store
from search.inference.chat.server import check
from search.inference.generation import GenerationRequest
from search.messages import Problem
from search.runs import assembly, generation_queue
from search.runs.language_model import connected, needs_key
from whetstone.operations.backups.postgres import column, other_sessions
from whetstone.operations.doctor.results import CheckFailed, CheckSkipped, CheckWarning
from whetstone.operations.metrics import totals
from whetstone.runtime import broker
from whetstone.runtime import database as db
from whetstone.runtime.home import Home
from whetstone.runtime.services.base import Service
from whetstone.runtime.services.postgres import Postgres
from whetstone.runtime.services.valkey import Valkey
from whetstone.runtime.supervisor import instance, port

_OLDEST_POSTGRES = 14
_SILENT_SECONDS = 120
_FIRST_SWEEP_SECONDS = 45
_START = "Start `whetstone up`, or `whetstone web`, `worker` and `scheduler`."


def database(stack: ExitStack) -> str:
    if settings.WHETSTONE_DATABASE_URL:
        db.check_external()
    else:
        _join(stack, Postgres)
    version = column("SHOW server_version")[0].split()[0]
    if connection.pg_version < _OLDEST_POSTGRES * 10_000:  # type: ignore[attr-defined]
        raise CheckFailed(f"PostgreSQL {version} is too old.", f"Upgrade it to {_OLDEST_POSTGRES} or later.")
    if column("SHOW transaction_read_only") == ["on"]:
        raise CheckFailed("The database is read-only.", "Point WHETSTONE_DATABASE_URL at the primary server.")
    vector = column(
        "SELECT coalesce(installed_version, default_version) FROM pg_available_extensions WHERE name = 'vector'"
    )
    if not vector:
        raise CheckFailed("The server lacks pgvector.", "Install pgvector 0.8 or later on it.")
    db.check_pgvector(vector[0])
    used, most = column("SELECT sum(numbackends) FROM pg_stat_database")[0], column("SHOW max_connections")[0]
    return f"PostgreSQL {version} with pgvector {vector[0]} answers; {used} of {most} connections are in use."


def queue(stack: ExitStack) -> str:
    if not settings.WHETSTONE_BROKER_URL:
        _join(stack, Valkey)
    waiting = broker.queue_length()
    if (policy := broker.eviction_policy()) not in ("", "noeviction"):
        raise CheckWarning(f"The broker may evict tasks ({policy}).", "Set its maxmemory-policy to noeviction.")
    return f"It answers; messages waiting: {waiting:,}."


def _join(stack: ExitStack, kind: type[Service]) -> None:
    service = kind(Home(settings.WHETSTONE_HOME), settings.WHETSTONE_PROGRAMS)
    if not service.data.exists():
        correction = "Run `whetstone up`. If you expected data here, check WHETSTONE_HOME."
        raise CheckWarning(f"The embedded {service.name} has not been set up in this home.", correction)
    try:
        stack.enter_context(service.in_use())
    except Problem as problem:
        if kind is Valkey:
            raise CheckFailed(
                str(problem), f"You may delete {service.data}: jobs are recorded in the database."
            ) from None
        raise CheckFailed(
            str(problem), "If its data is damaged, move the home aside and run `whetstone restore`."
        ) from None


def schema() -> str:
    if later := db.unknown_migrations(db.applied_migrations()):
        raise CheckFailed(
            f"A later version has changed the database ({later[0]}).", "Upgrade Whetstone on this machine."
        )
    if db.has_pending_migrations():
        raise CheckWarning("Migrations are pending.", "Take a backup if it holds data. The next start applies them.")
    return "It is up to date."


def web() -> str:
    if not (address := instance.local_address(Home(settings.WHETSTONE_HOME))):
        raise CheckSkipped("`whetstone up` is not running from this home.")
    if not port.is_healthy(address):
        raise CheckFailed(f"{address}/healthz is not 200.", "Wait if the site is starting; otherwise read its output.")
    return f"{address} answers."


def workers() -> str:
    """The sweep passes through the scheduler, the broker and a worker. A site that has just started gets time."""
    running = bool(other_sessions() or instance.running_url(Home(settings.WHETSTONE_HOME)))
    deadline = time.monotonic() + (_FIRST_SWEEP_SECONDS if running else 0)
    while (silent := time.time() - totals.SWEEP.last()) > _SILENT_SECONDS and time.monotonic() < deadline:
        time.sleep(0.5)
    if silent <= _SILENT_SECONDS:
        return f"A worker did the scheduler's sweep {max(silent, 0):.0f} s ago."
    if not running:
        raise CheckWarning("Whetstone is not running, so no background work is done.", _START)
    if broker.queue_length():
        raise CheckFailed(
            "No worker takes the scheduler's tasks.", "Start `whetstone worker`, or one more if all are busy."
        )
    raise CheckFailed(
        "No scheduler sends its tasks.", "Start `whetstone scheduler` with the same WHETSTONE_BROKER_URL."
    )


def language_model() -> str:
    if needs_key():
        correction = (
            "Enter it again on the Settings page, or give this machine the same WHETSTONE_SECRET_KEY as the rest."
        )
        raise CheckWarning(
            "The language model's key was saved under another secret key, so answers are quoted.", correction
        )
    if not (server := connected()):
        raise CheckSkipped("No language model is connected, so answers are quoted.")
    check(server)
    return f"{server.model} answers."


def generator() -> str:
    models = {assembly.generator(collection).model for collection in generation_queue.collections_served()}
    if not models:
        raise CheckSkipped("No collection uses the local model.")
    if not (count := generation_queue.workers()):
        raise CheckWarning(
            "No worker runs the local model, so answers are quoted.", "Start `whetstone up` or `whetstone generator`."
        )
    for model in models:
        generation_queue.write(GenerationRequest(model, "What is the capital of France?"))
    return f"{' and '.join(sorted(models))} can answer; workers running: {count}."


def embeddings() -> str:
    if not (names := remote_encoder.offered()):
        raise CheckSkipped("No embedding server is set.")
    return "; ".join(f"{name} gives {store.encoder(name).dimensions} dimensions" for name in names) + "."
