from typing import Any

from django.core.management import BaseCommand

from search.generator import errands


class Command(BaseCommand):
    help = "Run only the local generator's worker. It loads a model when a collection first needs one."
    requires_system_checks = []

    def handle(self, **options: Any) -> None:
        errands.serve(lambda: print("The generator is ready.", flush=True))
