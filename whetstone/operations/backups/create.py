"""Back up a running installation, as it was at one instant."""

import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

from django.conf import settings
from django.db import connection, transaction
from django.utils import timezone

from search.jobs import Lock
from search.messages import Problem
from whetstone.operations.backups import history, postgres, replaced
from whetstone.operations.backups.archive import DUMP, FILES, FORMAT, MANIFEST, Manifest, open_verified
from whetstone.operations.storage import Storage, flush
from whetstone.runtime import database

_OWN_TABLES = ("operations", "0001_initial")
_NAMED_FILES = "SELECT file FROM search_document WHERE file <> '' UNION SELECT file FROM search_job WHERE file <> ''"


def back_up(target: Path) -> tuple[Manifest, int]:
    """The archive appears whole or not at all. Also gives how many uploaded files were missing from the storage."""
    if target.exists():
        raise Problem("%(path)s exists. Choose another name, or a folder.", path=str(target))
    if target.resolve().is_relative_to(settings.MEDIA_ROOT):
        raise Problem("A backup cannot go into the folder of files that it holds.")
    if replaced.is_pending():
        raise Problem("A restore was interrupted. Start Whetstone, which finishes it, and then back up.")
    if not postgres.counts().get("users"):
        raise Problem("There is nothing to back up. Check WHETSTONE_HOME and WHETSTONE_DATABASE_URL.")
    try:
        # Only its owner can read it.
        with tempfile.NamedTemporaryFile(dir=target.parent, prefix=f".{target.name}.", delete=False) as file:
            partial = Path(file.name)
        try:
            with _nothing_deleted(), _open_archive(partial) as archive:
                missing = _write(archive)
            with open_verified(partial) as (_, manifest):
                partial.replace(target)
            flush(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise Problem("Cannot write %(path)s (%(cause)s).", path=str(target), cause=error.strerror or "") from error
    if _OWN_TABLES in manifest.migrations:
        history.record_backup(manifest.created)
        Storage().delete_discarded()
    return manifest, missing


@contextmanager
def _nothing_deleted() -> Iterator[None]:
    """Meanwhile the site leaves deleted files and retired indexes in place, and waits for nothing."""
    postgres.column("SELECT pg_advisory_lock(%s, 0)", Lock.BACKUP)
    try:
        yield
    finally:
        connection.close()


def _write(archive: zipfile.ZipFile) -> int:
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        (snapshot,) = postgres.column("SELECT pg_export_snapshot()")
        created, migrations, counts = timezone.now(), database.applied_migrations(), postgres.counts()
        needed = set(postgres.column(_NAMED_FILES))
        if _OWN_TABLES in migrations:
            needed -= set(postgres.column("SELECT name FROM operations_chunk WHERE number = 0"))
        # A file is written before the row that names it, so all that the snapshot names are listed here.
        names = sorted(Storage().in_folder())
        with archive.open(DUMP, "w", force_zip64=True) as member:
            postgres.dump(snapshot, member)
    for name in names:
        with suppress(FileNotFoundError):  # removed by hand; it is counted below if it matters
            archive.write(Path(settings.MEDIA_ROOT, name), FILES + name)
            needed.discard(name)
    manifest = Manifest(
        format=FORMAT,
        version=version("whetstone"),
        created=created,
        migrations=sorted(migrations),
        counts=counts,
        members={member.filename: member.file_size for member in archive.infolist()},
    )
    archive.writestr(MANIFEST, manifest.model_dump_json(indent=1))
    return len(needed)


def _open_archive(path: Path) -> zipfile.ZipFile:
    return zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False)
