from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, call_command

from whetstone.runtime.addresses import local_url, parse_port
from whetstone.runtime.supervisor import commands, single
from whetstone.runtime.supervisor.port import check_free


class Command(BaseCommand):
    help = "Run only a web process. Any number can share a database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", metavar="N", help="the port to listen on (default: WHETSTONE_PORT, or 8000)")

    def handle(self, *, port: str | None, **options: Any) -> None:
        number = settings.WHETSTONE_PORT if port is None else parse_port(port, "--port")
        check_free(settings.WHETSTONE_HOST, number)
        call_command("prepare")
        single.exec_process(commands.web(settings.WHETSTONE_HOST, number), local_url(settings.WHETSTONE_HOST, number))
