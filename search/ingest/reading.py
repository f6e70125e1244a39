"""The first half of a file's job: from bytes to text."""

import re
from itertools import islice

from django.db import transaction

from search import limits, parsers
from search.index import writing
from search.ingest import actions, intake
from search.models import Job

_SAVED = ["title", "date", "text", "layout", "characters", "foreign", "status"]


def read(job: Job) -> None:
    row = Job.objects.filter(pk=job.pk)  # matches nothing once the job is cancelled or replaced
    with job.file.open("rb") as file:
        data = file.read()
    if job.suffix == ".jsonl":
        _expand(job, data)
        return
    parsed = parsers.parse_file(job.filename, data)
    job.title = intake.tidy_title(parsed.title or re.sub(r"[_\s]+", " ", job.filename[: -len(job.suffix)]))
    job.date = parsed.date
    intake.fill(job, parsed.blocks)
    row.update(**{name: getattr(job, name) for name in _SAVED})


def _expand(job: Job, data: bytes) -> None:
    """Each line becomes a job of its own, so that a bad one fails alone. Safe to repeat after an interruption."""
    collection, row = job.collection, Job.objects.filter(pk=job.pk)
    actions.dismiss(collection, collection.jobs.filter(origin=job.source))
    dropped = dict(collection.documents.filter(origin=job.source).values_list("source", "pk"))
    lines, flawless = intake.from_lines(data, job.source), True
    while batch := list(islice(lines, limits.DOCUMENTS_PER_REQUEST)):
        with transaction.atomic():
            if not (writing.lock(collection.pk) and row.exists()):
                return
            actions.submit(collection, batch)
        for line in batch:
            dropped.pop(line.source, None)
            flawless &= line.status != Job.Status.FAILED
    if flawless:  # otherwise a document may be missing only because its line could not be read
        actions.delete_documents(collection.pk, list(dropped.values()))
    actions.dismiss(collection, row)
