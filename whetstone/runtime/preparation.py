"""What a command needs before it runs: a database and a broker that answer, and a current schema."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from django.conf import settings
from django.db import connections
from django.dispatch import Signal

from whetstone.runtime import broker, database
from whetstone.runtime.home import Home
from whetstone.runtime.services.base import Service
from whetstone.runtime.services.postgres import Postgres
from whetstone.runtime.services.valkey import Valkey

# Sent before a command uses the data. A receiver that raises stops the command.
schema_ready = Signal()


def embedded_services() -> list[Service]:
    """The services that no setting replaces with an external one."""
    home = Home(settings.WHETSTONE_HOME)
    kinds = [(Postgres, settings.WHETSTONE_DATABASE_URL), (Valkey, settings.WHETSTONE_BROKER_URL)]
    return [kind(home, settings.WHETSTONE_PROGRAMS) for kind, external in kinds if not external]


@contextmanager
def backing_services(*, migrate: bool = True, check_broker: bool = True) -> Iterator[list[Service]]:
    """Keep the database and the broker available for the length of the block. Yields the embedded ones."""
    home = Home(settings.WHETSTONE_HOME)
    home.create()
    with ExitStack() as stack:
        if settings.WHETSTONE_DATABASE_URL:
            database.check_external()
        if settings.WHETSTONE_BROKER_URL and check_broker:
            broker.queue_length()
        services = embedded_services()
        for service in services:
            stack.enter_context(service.in_use())
        stack.callback(connections.close_all)
        if migrate:
            home.retire_exposed_key(str(settings.SECRET_KEY))
            database.migrate()
            schema_ready.send(None)
        yield services
