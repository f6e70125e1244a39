from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from whetstone.accounts import actions


class Command(BaseCommand):
    help = "Print a new API token. Creates the user if new."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", metavar="USERNAME", help="whose token it is")

    def handle(self, *, username: str, **options: Any) -> None:
        self.stdout.write(actions.create_token(actions.ensure_user(username, announce=True)))
