"""The first half of a file's job: from bytes to text."""

import re
from itertools import islice

from django.db import transaction

from search import limits, parsers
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


@transaction.atomic
def _expand(job: Job, data: bytes) -> None:
    """Each line becomes a job of its own, so that a bad one fails alone."""
    jobs = job.collection.jobs
    if not jobs.filter(pk=job.pk).exists():
        return
    actions.dismiss(job.collection, jobs.filter(source__startswith=f"{job.source}#", status=Job.Status.FAILED))
    lines = intake.from_lines(data, job.source)
    count = 0
    while batch := list(islice(lines, limits.DOCUMENTS_PER_REQUEST)):
        count += len(actions.submit(job.collection, batch))
    if not count:
        intake.fill(job, [])
    actions.discard(jobs.filter(pk=job.pk))
