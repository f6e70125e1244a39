"""Check what was sent, and make an unsaved job of it. Input that cannot be used makes a job that has failed."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any

from django.core.files import File
from django.core.files.base import ContentFile

from search import limits, parsers
from search.core.blocks import Block
from search.core.layout import lay_out
from search.messages import Problem
from search.messages import gettext_noop as _
from search.models import Job
from search.models.documents import Content, source_name
from search.text.dates import parse_date
from search.text.language import foreign_share

_WEB_ADDRESS = re.compile(r"https?://[^\s/]\S*", re.IGNORECASE)


def from_record(record: Any, place: str) -> Job:
    """`place` names a record that has no usable source of its own."""
    job = Job(source=place[-limits.SOURCE_CHARS :])
    try:
        if not isinstance(record, Mapping):
            raise Problem(_("A document must be an object with a source and a text."))
        job.source = _source(_field(record, "source"))
        job.title = tidy_title(_field(record, "title"))
        job.url = _url(_field(record, "url"), job.source)
        if date := _field(record, "date").strip():
            job.date = parse_date(date)
        text = _field(record, "text")
        if len(text) > parsers.MAX_TEXT_CHARS:
            raise _too_long("text", parsers.MAX_TEXT_CHARS)
        fill(job, parsers.parse_text(text))
        job.status = Job.Status.READ
    except Problem as problem:
        job.fail(problem.message)
    return job


def from_lines(data: bytes, origin: str, charset: str = "") -> Iterator[Job]:
    """A job for each line of a JSONL file.

    A bare `id` means something only within its file, and so does a line number, which names a line that has no name
    or the same as an earlier one.
    """
    stem, taken = origin[: limits.SOURCE_CHARS - 100], set()
    for number, record in parsers.read_records(data, charset):
        place = f"{stem}#line-{number}"
        if isinstance(record, Problem):
            job = refused(place, record)
        else:
            source = source_name(record["source"] or (record["id"] and f"{stem}#{record['id']}"))
            job = from_record(record | {"source": source if source and source not in taken else place}, place)
        taken.add(job.source)
        job.origin = origin
        yield job


def refused(source: str, problem: Problem) -> Job:
    job = Job(source=source_name(source)[-limits.SOURCE_CHARS :])
    job.fail(problem.message)
    return job


def from_file(file: "File[bytes]", source: str = "", url: str = "", charset: str = "") -> Job:
    """The file's own name tells its format, and is its source unless another is given."""
    filename = source_name(PurePosixPath(file.name or "").name)[-limits.SOURCE_CHARS :]
    job = Job(source=filename, filename=filename, charset=charset)
    try:
        job.source = _source(source or filename)
        job.url = _url(url, job.source)
        if job.suffix not in parsers.SUFFIXES:
            raise Problem(
                _("This kind of file cannot be read. Save it as one of these: %(kinds)s."),
                kinds=parsers.SUGGESTED_KINDS,
            )
        if file.size > parsers.MAX_FILE_BYTES:
            raise too_large()
        job.size = file.size
        job.file.save(filename, file, save=False)
    except Problem as problem:
        job.fail(problem.message)
    return job


def from_member(member: parsers.Member, data: bytes, container: Job) -> Job:
    """A file in an archive, or a mail's attachment. It has no address of its own, so it links to its container's."""
    source = member_source(member, container)
    if member.problem:
        job = refused(source, member.problem)
    else:
        job = from_file(ContentFile(data, member.filename), source, container.url)
    job.origin = container.source
    return job


def member_source(member: parsers.Member, container: Job) -> str:
    return shortened(source_name(f"{container.source}/{member.path}"))


def shortened(source: str) -> str:
    """A name that is too long keeps its start, by which it may be restricted, and stays unlike any other."""
    if len(source) <= limits.SOURCE_CHARS:
        return source
    return f"{source[: limits.SOURCE_CHARS - 13]}…{hashlib.sha256(source.encode()).hexdigest()[:12]}"


def fill(content: Content, blocks: Iterable[Block]) -> None:
    content.text, content.layout = lay_out(blocks)
    if not content.text:
        raise Problem(_("The document has no text."))
    content.characters, content.foreign = len(content.text), foreign_share(content.text)


def tidy_title(title: str) -> str:
    return " ".join(title.split())[: limits.TITLE_CHARS]


def too_large() -> Problem:
    return Problem(_("The file is larger than %(limit)s MB. Split it."), limit=parsers.MAX_FILE_BYTES >> 20)


def _field(record: Mapping[str, Any], name: str) -> str:
    value = record.get(name)
    if isinstance(value, bool) or not isinstance(value, str | int | None):
        raise Problem(_("The field “%(field)s” must be a string."), field=name)
    return "" if value is None else parsers.clean(str(value))


def _source(source: str) -> str:
    if not (source := source_name(source)):
        raise Problem(_("The document has no source: the name or address that identifies it."))
    if len(source) > limits.SOURCE_CHARS:
        raise _too_long("source", limits.SOURCE_CHARS)
    return source


def _url(url: str, source: str) -> str:
    """Only web addresses, since pages link to it."""
    if not (url := parsers.clean(url).strip().replace(" ", "%20")):
        return source if _WEB_ADDRESS.fullmatch(source) else ""
    if len(url) > limits.URL_CHARS:
        raise _too_long("url", limits.URL_CHARS)
    if not _WEB_ADDRESS.fullmatch(url):
        raise Problem(_("The url must start with http:// or https://."))
    return url


def _too_long(field: str, limit: int) -> Problem:
    return Problem(_("The field “%(field)s” has more than %(limit)s characters."), field=field, limit=f"{limit:,}")
