"""Files, folders and URLs named on the command line, as jobs."""

import mimetypes
import os
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

import httpx
from django.core.files import File
from django.core.files.base import ContentFile

from search import parsers
from search.ingest import intake
from search.messages import Problem
from search.messages import gettext_noop as _
from search.models import Job


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def jobs_from(source: str, skipped: Callable[[str], None]) -> Iterator[Job]:
    """In a folder, hidden files are passed over, and `skipped` is told of those that are of no known format."""
    if is_url(source):
        yield _download(source)
        return
    path = Path(os.path.abspath(source))  # noqa: PTH100 (a link keeps the name that the user gave)
    if not path.is_dir():
        yield _file(path, path.name)
    elif (path / "corpus.jsonl").is_file() and (path / "queries.jsonl").is_file():  # BEIR: its questions stay out
        yield _file(path / "corpus.jsonl", f"{path.name}/corpus.jsonl")
    else:
        for file in _visible_files(path):
            name = file.relative_to(path.parent).as_posix()
            if file.suffix.lower() in parsers.SUFFIXES:
                yield _file(file, name)
            else:
                skipped(name)


def _visible_files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$")))
        yield from filter(Path.is_file, paths)


def _file(path: Path, source: str) -> Job:
    try:
        with path.open("rb") as file:
            return intake.from_file(File(file), source)
    except OSError as error:
        return intake.refused(source, Problem(_("The file cannot be opened (%(cause)s)."), cause=error.strerror or ""))


def _download(url: str) -> Job:
    try:
        with httpx.stream("GET", url, follow_redirects=True, timeout=30, headers={"User-Agent": "Whetstone"}) as reply:
            if reply.is_error:
                return intake.refused(url, _not_downloaded(f"{reply.status_code} {reply.reason_phrase}"))
            data = bytearray()
            for piece in reply.iter_bytes():
                data += piece
                if len(data) > parsers.MAX_FILE_BYTES:
                    return intake.refused(url, intake.too_large())
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        return intake.refused(url, _not_downloaded(str(error) or type(error).__name__))
    return intake.from_file(ContentFile(bytes(data), _filename(reply)), url)


def _filename(reply: httpx.Response) -> str:
    """The address's own name, with the suffix of the declared type unless that is as vague as plain text."""
    name = PurePosixPath(unquote(reply.url.path)).name or reply.url.host
    declared = mimetypes.guess_extension(reply.headers.get("Content-Type", "").partition(";")[0].strip().lower())
    own = PurePosixPath(name).suffix.lower()
    trust_own = own == declared or declared not in parsers.SUFFIXES or (declared == ".txt" and own in parsers.SUFFIXES)
    return name if trust_own else f"{name}{declared}"


def _not_downloaded(cause: str) -> Problem:
    return Problem(_("The address could not be downloaded (%(cause)s)."), cause=cause)
