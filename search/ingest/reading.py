"""The first half of a file's job: from bytes to text."""

import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import islice

from django.db import transaction

from search import limits, parsers
from search.index import writing
from search.ingest import actions, intake, withdrawal
from search.models import Document, Job
from search.models.documents import Content

PARSED_FIELDS = ["title", "date", "text", "layout", "characters", "foreign"]
_PATIENCE_SECONDS = 1


def read(job: Job, meanwhile: Callable[[], None]) -> None:
    """`meanwhile` is called now and then for as long as it takes."""
    if job.suffix == ".jsonl":
        _expand(job, meanwhile)
        return
    parse(job, meanwhile)
    row = Job.objects.filter(pk=job.pk)  # matches nothing once the job is cancelled or replaced
    row.update(status=Job.Status.READ, **{name: getattr(job, name) for name in PARSED_FIELDS})


def parse(content: Content, meanwhile: Callable[[], None]) -> None:
    """Fill in `PARSED_FIELDS` from the file, without saving them."""
    with ThreadPoolExecutor(1) as thread:  # which only waits for the parser's process
        parsing = thread.submit(parsers.parse_file, content.filename, _read_file(content), content.charset)
        while not wait([parsing], _PATIENCE_SECONDS).done:
            meanwhile()
    parsed = parsing.result()
    content.title = intake.tidy_title(parsed.title or re.sub(r"[_\s]+", " ", content.filename[: -len(content.suffix)]))
    content.date = parsed.date
    intake.fill(content, parsed.blocks)


def _read_file(content: Content) -> bytes:
    with content.file.open("rb") as file:
        return file.read()


def _expand(job: Job, meanwhile: Callable[[], None]) -> None:
    """Each line becomes a job of its own, so that a bad one fails alone. Safe to repeat after an interruption."""
    collection, row = job.collection, Job.objects.filter(pk=job.pk)
    actions.dismiss(collection, collection.jobs.filter(origin=job.source))
    dropped = dict(collection.documents.filter(origin=job.source).values_list("source", "pk"))
    lines, flawless = intake.from_lines(_read_file(job), job.source, job.charset), True
    while batch := list(islice(lines, limits.DOCUMENTS_PER_REQUEST)):
        with transaction.atomic():
            if not (writing.lock(collection.pk) and row.exists()):
                return
            actions.submit(collection, batch)
        for line in batch:
            dropped.pop(line.source, None)
            flawless &= line.status != Job.Status.FAILED
        meanwhile()
    missing = collection.documents.filter(pk__in=dropped.values(), origin=job.source)
    if not flawless:  # a document may be missing only because its line could not be read
        withdrawal.withdraw(collection.pk, missing, Document.Withdrawal.UNREADABLE)
    elif job.sender_id:
        actions.delete_documents(collection.pk, list(missing.values_list("pk", flat=True)))
    else:
        withdrawal.withdraw(collection.pk, missing, Document.Withdrawal.VANISHED)
    actions.dismiss(collection, row)
