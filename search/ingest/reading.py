"""The first half of a file's job: from bytes to text."""

import re
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from typing import TypeVar

from search import parsers
from search.core.containers import ARCHIVE_SUFFIXES, CONTAINER_SUFFIXES
from search.ingest import actions, expansion, intake, member_moves
from search.messages import Message, Problem
from search.messages import gettext_noop as _
from search.models import Job
from search.models.documents import Content

T = TypeVar("T")

PARSED_FIELDS = ["title", "date", "text", "layout", "characters", "foreign", "unread"]
_PATIENCE_SECONDS = 1
_NOTION_ID = re.compile(r" [0-9a-f]{32}(?:_all)?$")


def read(job: Job, meanwhile: Callable[[], None]) -> None:
    """`meanwhile` is called now and then for as long as it takes."""
    row = Job.objects.filter(pk=job.pk)  # matches nothing once the job is cancelled or replaced
    if job.suffix == ".jsonl":
        expansion.expand(job, intake.from_lines(_read_file(job), job.source, job.charset), meanwhile)
        actions.dismiss(job.collection, row)
    elif job.suffix in ARCHIVE_SUFFIXES:
        if unread := _unpack(job, meanwhile):  # its job stays in the list, to say what was left out
            row.update(status=Job.Status.DONE, progress=100, file="", unread=[one.to_json() for one in unread])
            actions.delete_files([job.file.name])
        else:
            actions.dismiss(job.collection, row)
    else:
        parse(job, meanwhile)
        if job.suffix in CONTAINER_SUFFIXES and not job.origin:  # or its attachments are unpacked already
            _unpack(job, meanwhile)
        row.update(status=Job.Status.READ, **{name: getattr(job, name) for name in PARSED_FIELDS})


def parse(content: Content, meanwhile: Callable[[], None]) -> None:
    """Fill in `PARSED_FIELDS` from the file, without saving them."""
    parsed = _wait_for(partial(parsers.parse_file, content.filename, _read_file(content), content.charset), meanwhile)
    content.title = intake.tidy_title(parsed.title or _title_from_name(content))
    content.date = parsed.date
    content.unread = [message.to_json() for message in parsed.unread]
    intake.fill(content, parsed.blocks)


def _unpack(job: Job, meanwhile: Callable[[], None]) -> list[Message]:
    with tempfile.TemporaryFile() as spool:
        members, unread = _wait_for(partial(parsers.unpack_file, job.filename, _read_file(job), spool), meanwhile)
        member_moves.follow(job, {intake.member_source(member, job) for member in members})
        jobs = (intake.from_member(member, spool.read(member.size), job) for member in members)
        expansion.expand(job, jobs, meanwhile)
    return unread


def _wait_for(parser: Callable[[], T], meanwhile: Callable[[], None]) -> T:
    with ThreadPoolExecutor(1) as thread:  # which only waits for the parser's process
        parsing = thread.submit(parser)
        while not wait([parsing], _PATIENCE_SECONDS).done:
            meanwhile()
    return parsing.result()


def _title_from_name(content: Content) -> str:
    stem = content.filename[: -len(content.suffix)]
    return re.sub(r"[_\s]+", " ", _NOTION_ID.sub("", stem))


def _read_file(content: Content) -> bytes:
    try:
        with content.file.open("rb") as file:
            return file.read()
    except FileNotFoundError:  # usually because its job has just been cancelled, or its collection deleted
        raise Problem(_("The stored file is missing. Upload it again.")) from None
