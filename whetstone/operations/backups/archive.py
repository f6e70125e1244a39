"""The backup's format: a ZIP file of a manifest, a SQL dump and the stored files."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from search.messages import Problem
from whetstone.runtime import database
from whetstone.runtime.console import first_line

FORMAT = 1  # raise it when an older version could no longer restore the archive
MANIFEST, DUMP, FILES = "manifest.json", "database.sql", "files/"
_LARGEST_MANIFEST = 200_000_000


class _Header(BaseModel):
    format: int


class Manifest(_Header):
    version: str
    created: datetime
    migrations: list[tuple[str, str]]
    counts: dict[str, int]  # users, collections, documents
    members: dict[str, int]  # the size of every other member

    @property
    def files(self) -> list[str]:
        return [name.removeprefix(FILES) for name in self.members if name.startswith(FILES)]

    def __str__(self) -> str:
        return f"a backup of {self.created:%Y-%m-%d %H:%M} UTC ({format_counts(self.counts)})"


def format_counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{name}: {count:,}" for name, count in counts.items())


@contextmanager
def open_verified(path: Path) -> Iterator[tuple[zipfile.ZipFile, Manifest]]:
    """The open archive, once every byte of it has been read and found whole. Raises Problem."""
    if not path.is_file():
        raise Problem("There is no file %(path)s.", path=str(path))
    with ExitStack() as stack:
        try:
            archive = stack.enter_context(zipfile.ZipFile(path))
            manifest = _check(archive)
        except PermissionError:
            raise Problem("This user may not read %(path)s.", path=str(path)) from None
        # RuntimeError stands for a member that is encrypted, or packed by an unknown method.
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, KeyError, ValueError, RuntimeError) as error:
            raise Problem(
                "%(path)s is damaged, or is no backup of Whetstone (%(cause)s). Nothing was changed.",
                path=str(path),
                cause=first_line(error),
            ) from error
        yield archive, manifest


def _check(archive: zipfile.ZipFile) -> Manifest:
    if archive.getinfo(MANIFEST).file_size > _LARGEST_MANIFEST:
        raise ValueError("its manifest is too large")
    written = archive.read(MANIFEST)
    later = Problem("A later version of Whetstone made this backup. Upgrade, then restore it. Nothing was changed.")
    if _Header.model_validate_json(written).format > FORMAT:
        raise later
    manifest = Manifest.model_validate_json(written)
    if database.unknown_migrations(manifest.migrations):
        raise later
    sizes = {member.filename: member.file_size for member in archive.infolist() if member.filename != MANIFEST}
    if sizes != manifest.members or DUMP not in sizes or len(archive.infolist()) != len(sizes) + 1:
        raise ValueError("its contents differ from its manifest")
    if any(part in ("", ".", "..") for name in sizes for part in name.split("/")):
        raise ValueError("a file's name leads out of its folder")
    if broken := archive.testzip():
        raise ValueError(f"{broken} fails its checksum")
    return manifest
