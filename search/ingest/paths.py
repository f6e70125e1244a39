"""Files, folders and URLs named on the command line, as jobs."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from django.core.files import File

from search import parsers
from search.http import fetching
from search.ingest import intake
from search.messages import Problem
from search.messages import gettext_noop as _
from search.models import Job

_DOWNLOAD_SECONDS = 1800


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def jobs_from(source: str, skipped: Callable[[str], None], images: bool = False) -> Iterator[Job]:
    """In a folder, hidden files are passed over, and `skipped` is told of those that are not read."""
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
            if file.suffix.lower() in parsers.folder_suffixes(images=images):
                yield _file(file, name)
            else:
                skipped(name)


def _visible_files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not parsers.is_hidden(name))
        paths = (Path(parent, name) for name in sorted(names) if not parsers.is_hidden(name))
        yield from filter(Path.is_file, paths)


def _file(path: Path, source: str) -> Job:
    try:
        with path.open("rb") as file:
            return intake.from_file(File(file), spelled(source))
    except OSError as error:
        return intake.refused(source, not_opened(error))


def not_opened(error: OSError) -> Problem:
    return Problem(_("The file cannot be opened (%(cause)s)."), cause=error.strerror or "")


def spelled(path: str) -> str:
    """Bytes of a name that are not UTF-8 are written out, since without them two names could be the same."""
    return os.fsencode(path).decode(errors="backslashreplace")


def _download(url: str) -> Job:
    try:
        reply = fetching.fetch(url, most=parsers.MAX_FILE_BYTES, seconds=_DOWNLOAD_SECONDS, operators=True)
    except Problem as problem:
        return intake.refused(url, problem)
    if reply.status >= 300:
        return intake.refused(url, reply.failure)
    return intake.from_file(reply.file, url, charset=reply.charset)
