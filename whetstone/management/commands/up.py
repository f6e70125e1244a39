from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand

from whetstone.runtime.addresses import parse_port
from whetstone.runtime.supervisor.run import serve


class Command(BaseCommand):
    help = "Run the site, with its workers, scheduler, database and broker. Ctrl-C stops everything."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", metavar="N", help="the port to listen on (default: WHETSTONE_PORT, or 8000)")

    def handle(self, *, port: str | None, **options: Any) -> None:
        number = settings.WHETSTONE_PORT if port is None else parse_port(port, "--port")
        serve(settings.WHETSTONE_HOST, number, self._announce)

    def _announce(self, text: str) -> None:
        self.stdout.write(text)
        self.stdout.flush()
