from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand
from django.db.models import Exists, OuterRef
from django.utils import timezone

from search import parsers
from search.ingest import actions, paths, queue
from search.management.terminal import collection_or_new, finish, report_holds, stderr
from search.messages import Problem
from search.models import Job

_LISTED = 50


class Command(BaseCommand):
    help = "Add files, folders, URLs or a BEIR corpus.jsonl to a collection. Exits with 1 if any of them failed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("named", metavar="SOURCE", nargs="+")
        parser.add_argument("--collection", required=True, metavar="SLUG", help="made for `owner` if it is new")
        parser.add_argument("--images", action="store_true", help="read the images in folders too, by text recognition")

    def handle(self, *, named: list[str], **options: Any) -> None:
        if absent := [source for source in named if not paths.is_url(source) and not Path(source).exists()]:
            raise Problem("There is no file or folder '%(path)s'. Nothing was added.", path=absent[0])
        collection, started = collection_or_new(options["collection"]), timezone.now()
        before = queue.progress(collection).documents
        seen: set[str] = set()
        unstored = []
        for source in named:
            for job in paths.jobs_from(source, _report_skipped, options["images"]):
                if job.source in seen:
                    stderr.print(f"twice    {job.source}: the later one counts. Name their folders to keep both.")
                seen.add(job.source)
                unstored += [job for job in actions.submit(collection, [job]) if job.pk is None]
        finish(collection, "Indexing")

        jobs = collection.jobs.filter(created__gte=started).defer("text", "layout").order_by("pk")
        failed = [*jobs.filter(status=Job.Status.FAILED), *unstored]
        done = jobs.filter(status=Job.Status.DONE)
        documents = done.filter(Exists(collection.documents.filter(source=OuterRef("source"))))  # an archive is none
        for job in documents[:_LISTED]:
            stderr.print(f"{'replaced' if job.replaces else 'added':8} {job.source} ({job.embedded} passages embedded)")
        for job in done.exclude(unread=[])[:_LISTED]:
            stderr.print(f"partly   {job.source}: {' '.join(job.unread_notes)}")
        for job in failed[:_LISTED]:
            stderr.print(f"failed   {job.source}: {job.error}")
        report_holds(collection)
        progress = queue.progress(collection)
        added = documents.filter(replaces=False).count()
        if (removed := before + added - progress.documents) > 0:
            stderr.print(f"removed  {removed} documents that are gone from their files, or could not be read again")
        self.stdout.write(
            f"{added} added, {documents.filter(replaces=True).count()} replaced, "
            f"{len(failed)} failed. "
            f"{collection.slug} has {progress.documents} documents in {progress.passages} passages."
        )
        if progress.index_error:
            raise Problem("The collection keeps its earlier models. %(cause)s", cause=progress.index_error)
        if failed or not seen:
            raise SystemExit(1)


def _report_skipped(name: str) -> None:
    is_image = Path(name).suffix.lower() in parsers.IMAGE_SUFFIXES
    stderr.print(f"skipped  {name}: {'an image; --images reads those too' if is_image else 'not a known format'}")
