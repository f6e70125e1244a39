from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from search.ingest import actions, queue
from search.management.terminal import collection_named, finish
from search.messages import Problem
from search.models import Collection


class Command(BaseCommand):
    help = "Build a collection's index afresh from its documents. The old index serves until the new one is whole."

    def add_arguments(self, parser: ArgumentParser) -> None:
        which = parser.add_mutually_exclusive_group(required=True)
        which.add_argument("--collection", metavar="SLUG")
        which.add_argument("--all", action="store_true", help="every collection, one after another")

    def handle(self, **options: Any) -> None:
        failures = []
        for collection in Collection.objects.all() if options["all"] else [collection_named(options["collection"])]:
            actions.reindex(collection)
            finish(collection, "Reindexing")
            progress, slug = queue.progress(collection), collection.slug
            if progress.index_error:
                failures.append(f"{slug}: {progress.index_error}")
            else:
                self.stdout.write(f"{slug} has {progress.documents} documents in {progress.passages} passages.")
        if failures:
            raise Problem("The old index still serves. %(cause)s", cause=" ".join(failures))
