from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand

from whetstone.accounts import actions, oidc
from whetstone.runtime.addresses import local_url
from whetstone.runtime.console import say
from whetstone.runtime.home import Home
from whetstone.runtime.supervisor import instance


class Command(BaseCommand):
    help = "Print a new sign-in link. It works once, within an hour. Creates the user if new."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "username", metavar="USERNAME", nargs="?", default=actions.OWNER, help="who signs in (default: owner)"
        )
        parser.add_argument(
            "--disconnect", action="store_true", help="make it a local account, without single sign-on and its groups"
        )

    def handle(self, *, username: str, disconnect: bool, **options: Any) -> None:
        user = actions.ensure_user(username, announce=True)
        if disconnect:
            oidc.disconnect(user)
        path = actions.create_link(user)
        site = instance.running_url(Home(settings.WHETSTONE_HOME)) or settings.WHETSTONE_URL
        if not site:
            say("Whetstone is not running. The link works once you start `whetstone up`.")
        self.stdout.write((site or local_url(settings.WHETSTONE_HOST, settings.WHETSTONE_PORT)) + path)
