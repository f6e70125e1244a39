"""What a command needs before it runs: a database and a broker that answer, and a current schema."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from django.conf import settings
from django.db import connections
from kombu import Connection
from kombu.exceptions import KombuError
from redis import RedisError

from search.messages import Problem
from whetstone import database
from whetstone.console import first_line
from whetstone.home import Home
from whetstone.services.base import Service
from whetstone.services.postgres import Postgres
from whetstone.services.valkey import Valkey


def embedded_services() -> list[Service]:
    """The services that no setting replaces with an external one."""
    home = Home(settings.WHETSTONE_HOME)
    kinds = [(Postgres, settings.WHETSTONE_DATABASE_URL), (Valkey, settings.WHETSTONE_BROKER_URL)]
    return [kind(home, settings.WHETSTONE_PROGRAMS) for kind, external in kinds if not external]


@contextmanager
def backing_services(*, migrate: bool = True) -> Iterator[list[Service]]:
    """Keep the database and the broker available for the length of the block. Yields the embedded ones."""
    Home(settings.WHETSTONE_HOME).create()
    with ExitStack() as stack:
        if settings.WHETSTONE_DATABASE_URL:
            database.check_external()
        if settings.WHETSTONE_BROKER_URL:
            _check_external_broker()
        services = embedded_services()
        for service in services:
            stack.enter_context(service.in_use())
        stack.callback(connections.close_all)
        if migrate:
            database.migrate()
        yield services


def _check_external_broker() -> None:
    try:
        broker = Connection(settings.CELERY_BROKER_URL, transport_options=settings.CELERY_BROKER_TRANSPORT_OPTIONS)
    except ValueError:
        # Its message may quote a part of the password.
        raise Problem("WHETSTONE_BROKER_URL cannot be read. Percent-encode any punctuation in its password.") from None
    try:
        with broker:
            broker.ensure_connection(max_retries=0)
    except (KombuError, RedisError, OSError, TypeError, ValueError) as error:
        raise Problem(
            "Cannot reach the broker (%(cause)s). Check WHETSTONE_BROKER_URL, or unset it to use the embedded broker.",
            cause=first_line(error),
        ) from error
