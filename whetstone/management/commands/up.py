import os
import sys
import threading
import webbrowser
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand

from whetstone.accounts import actions
from whetstone.llama import serving
from whetstone.runtime.addresses import parse_port
from whetstone.runtime.supervisor.run import serve


class Command(BaseCommand):
    help = "Run the site, with its workers, scheduler, database and broker. Ctrl-C stops everything."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", metavar="N", help="the port to listen on (default: WHETSTONE_PORT, or 8000)")

    def handle(self, *, port: str | None, **options: Any) -> None:
        number = settings.WHETSTONE_PORT if port is None else parse_port(port, "--port")
        serve(settings.WHETSTONE_HOST, number, self._welcome, serving.Supervised())

    def _welcome(self, site: str) -> None:
        link = site + actions.create_link(actions.ensure_user(actions.OWNER))
        self.stdout.write(
            f"\nWhetstone is ready. Sign in with this link, which works once:\n\n    {link}\n\n"
            "`whetstone login` prints another. Ctrl-C stops everything."
        )
        self.stdout.flush()
        _open_browser(link)


def _open_browser(link: str) -> None:
    has_display = sys.platform == "darwin" or "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ
    if sys.stdout.isatty() and has_display:
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
