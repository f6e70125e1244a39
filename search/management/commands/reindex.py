from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from search.ingest import actions, queue
from search.management.terminal import collection_named, finish
from search.messages import Problem


class Command(BaseCommand):
    help = "Build a collection's index afresh from its documents. The old index serves until the new one is whole."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--collection", required=True, metavar="SLUG")

    def handle(self, **options: Any) -> None:
        collection = collection_named(options["collection"])
        actions.reindex(collection)
        finish(collection, "Reindexing")
        progress = queue.progress(collection)
        if progress.index_error:
            raise Problem("The old index still serves. %(cause)s", cause=progress.index_error)
        self.stdout.write(f"{collection.slug} has {progress.documents} documents in {progress.passages} passages.")
