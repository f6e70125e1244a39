from typing import Any

from django.core.management import BaseCommand

from search.runs import generation_queue


class Command(BaseCommand):
    help = "Run only the local generator's worker. It loads a model when a collection first needs one."

    def handle(self, **options: Any) -> None:
        generation_queue.serve(lambda: print("The generator is ready.", flush=True))
