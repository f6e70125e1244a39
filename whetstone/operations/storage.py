"""Uploaded files and trained models. New ones go to a folder or to the database; old ones are found in either."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage
from django.db import DatabaseError, transaction
from django.db.models import Sum
from django.db.models.functions import Length

from search import jobs
from search.models import Document, Job
from whetstone.operations.models import Chunk, Discarded
from whetstone.runtime import disk

CHUNK_BYTES = 1 << 20
_saved: ContextVar[list[str] | None] = ContextVar("saved", default=None)


class Storage(FileSystemStorage):
    def _save(self, name: str, content: "File[Any]") -> str:
        if settings.FILES_IN_DATABASE:
            content.seek(0)
            _insert(name, content)
        else:
            name = self._save_in_folder(name, content)
        if (saved := _saved.get()) is not None:
            saved.append(name)
        return name

    def _save_in_folder(self, name: str, content: "File[Any]") -> str:
        if disk.is_full(content.size):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        try:
            name = super()._save(name, content)  # type: ignore[misc]
            # The row that names it is about to be committed, and must not outlast it in a power cut.
            flush(Path(self.path(name)))
        except OSError:
            Path(self.path(name)).unlink(missing_ok=True)
            raise
        return name

    def _open(self, name: str, mode: str = "rb") -> "File[Any]":
        try:
            return super()._open(name, mode)  # type: ignore[misc]
        except FileNotFoundError:
            if not (pieces := list(Chunk.objects.filter(name=name).order_by("number").values_list("pk", flat=True))):
                raise
        copy = SpooledTemporaryFile(8 * CHUNK_BYTES)  # noqa: SIM115 (the caller closes it)
        for pk in pieces:
            if (data := Chunk.objects.filter(pk=pk).values_list("data", flat=True).first()) is None:
                raise FileNotFoundError(name)  # deleted meanwhile
            copy.write(data)
        copy.seek(0)
        return File(copy, name)

    def exists(self, name: str) -> bool:
        return super().exists(name) or Chunk.objects.filter(name=name).exists() or bool(_inside(name)[:1])

    def size(self, name: str) -> int:
        total = Chunk.objects.filter(name=name).aggregate(total=Sum(Length("data")))["total"]
        return super().size(name) if total is None else total

    def listdir(self, path: str) -> tuple[list[str], list[str]]:
        folders, files = map(set, super().listdir(path) if super().exists(path) else ([], []))
        for name in _inside(path):
            first, deeper, _ = name.removeprefix(path).lstrip("/").partition("/")
            (folders if deeper else files).add(first)
        return sorted(folders), sorted(files)

    def delete(self, name: str) -> None:
        with jobs.between_backups() as free:
            Chunk.objects.filter(name=name).delete()
            if free:
                super().delete(name)
            else:
                Discarded.objects.create(name=name)

    def delete_discarded(self) -> None:
        with jobs.between_backups() as free:
            for discarded in Discarded.objects.all() if free else ():
                super().delete(discarded.name)
                discarded.delete()

    def in_folder(self) -> Iterator[str]:
        for folder, _, files in os.walk(self.location):
            yield from (str(Path(folder, file).relative_to(self.location)) for file in files)

    def move_to_database(self, name: str) -> None:
        if not Chunk.objects.filter(name=name).exists():
            with self.open(name) as file:
                _insert(name, file)
        super().delete(name)


@contextmanager
def track_saved_files() -> Iterator[list[str]]:
    """The names of the files that are saved during the block."""
    saved: list[str] = []
    token = _saved.set(saved)
    try:
        yield saved
    finally:
        _saved.reset(token)


def delete_unused(names: list[str]) -> None:
    """Of uploads whose request failed. They stay if the database cannot say whether a row names them."""
    with suppress(DatabaseError):
        for name in names:
            if not any(model.objects.filter(file=name).exists() for model in (Job, Document)):
                Storage().delete(name)


def flush(file: Path) -> None:
    """Write a file, and its entry in its folder, through to the disk."""
    for path in (file, file.parent):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@transaction.atomic
def _insert(name: str, file: IO[bytes]) -> None:
    Chunk.objects.create(name=name, number=0, data=file.read(CHUNK_BYTES))  # an empty file has one too
    for number, data in enumerate(iter(partial(file.read, CHUNK_BYTES), b""), 1):
        Chunk.objects.create(name=name, number=number, data=data)


def _inside(folder: str) -> Any:
    prefix = folder and folder.rstrip("/") + "/"
    return Chunk.objects.filter(name__startswith=prefix, number=0).values_list("name", flat=True)
