from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from whetstone.operations.backups.archive import open_verified
from whetstone.operations.backups.restore import restore
from whetstone.runtime.preparation import backing_services


class Command(BaseCommand):
    help = "Put a backup in place. Whetstone must be stopped, and the installation empty unless you add --replace."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        choice = parser.add_mutually_exclusive_group()
        choice.add_argument("--replace", action="store_true", help="destroy the data that the installation holds")
        choice.add_argument("--check", action="store_true", help="only verify the archive")

    def handle(self, *, file: Path, replace: bool, check: bool, **options: Any) -> None:
        with open_verified(file) as (archive, manifest):
            if check:
                self.stdout.write(f"{file} is {manifest}, and is whole.")
                return
            with backing_services(migrate=False, check_broker=False):
                restore(archive, manifest, replace=replace)
        self.stdout.write("The backup is restored. Start Whetstone.")
