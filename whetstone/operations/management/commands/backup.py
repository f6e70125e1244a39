from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand
from django.utils import timezone

from search.messages import Problem
from whetstone.operations.backups.create import back_up
from whetstone.runtime.console import say


class Command(BaseCommand):
    help = "Save the database, the files and the trained models in one archive. The site may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        about = "a new file, or a folder for one that is named by the time (default: this folder)"
        parser.add_argument("path", nargs="?", default=".", help=about)

    def handle(self, *, path: str, **options: Any) -> None:
        target = Path(path)
        if str(path).endswith("/") and not target.is_dir():
            raise Problem("There is no folder %(path)s. Make it first.", path=str(path))
        target = target / f"whetstone-{timezone.now():%Y%m%d-%H%M%S}.zip" if target.is_dir() else target
        manifest, missing = back_up(target)
        say(f"Wrote {manifest}, {target.stat().st_size / 1e6:,.1f} MB.")
        self.stdout.write(str(target))
        if missing:
            say(f"It lacks {missing:,} of the uploaded files, which this machine cannot find. Run `whetstone doctor`.")
            raise SystemExit(1)
