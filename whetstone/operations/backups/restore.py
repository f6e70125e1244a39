"""Put a backup in place. Files are added first and removed last, so one commit is all that changes the site."""

import re
import shutil
import zipfile
from pathlib import Path

from django.conf import settings
from django.db import connection

from search.connectors.git.options import lacking_tokens
from search.messages import Problem
from search.runs import language_model
from whetstone.operations.backups import carry_over, postgres, replaced
from whetstone.operations.backups.archive import DUMP, FILES, Manifest, format_counts
from whetstone.operations.storage import Storage, flush
from whetstone.runtime import database
from whetstone.runtime.console import say
from whetstone.runtime.home import Home
from whetstone.runtime.supervisor.instance import running_url

_UPLOAD = re.compile(r"documents/[0-9a-f]{2}/[0-9a-f]{32}")  # the nightly job prunes models


def restore(archive: zipfile.ZipFile, manifest: Manifest, *, replace: bool) -> None:
    _check_allowed(replace)
    Home(settings.WHETSTONE_HOME).retire_exposed_key(str(settings.SECRET_KEY))
    database.enable_pgvector()
    storage, folder = Storage(), Path(settings.MEDIA_ROOT)
    before, files = set(storage.in_folder()), set(manifest.files)
    remembering = replaced.statements(manifest, carry_over.COLUMNS, is_empty=not any(postgres.counts().values()))
    say(f"Restoring {manifest}...")
    try:
        for name in files:
            _unpack(archive, FILES + name, folder / name)
        with archive.open(DUMP) as dump:
            postgres.replace_with(dump, first=remembering, keep=replaced.TABLE)
    except (OSError, Problem) as error:
        for name in files - before:
            (folder / name).unlink(missing_ok=True)
        raise Problem("The backup was not restored: %(cause)s", cause=str(error)) from error
    connection.close()
    database.migrate()
    carry_over.finish_restore()
    for name in filter(_UPLOAD.fullmatch, before - files if replace else ()):
        (folder / name).unlink()
    storage.delete_discarded()
    for name in files & set(storage.in_folder()) if settings.FILES_IN_DATABASE else ():
        storage.move_to_database(name)
    with connection.cursor() as cursor:
        cursor.execute("VACUUM (ANALYZE)")  # or the first searches would be planned blind
    if language_model.needs_key():
        say("The language model's key cannot be read with this secret key. Enter it again on the Settings page.")
    for source in lacking_tokens():
        say(f"The token for {source.location} cannot be read with this secret key. Enter it again under Sources.")


def _check_allowed(replace: bool) -> None:
    if running_url(Home(settings.WHETSTONE_HOME)) or postgres.other_sessions():
        raise Problem("The database is in use. Stop Whetstone on every machine, then restore. Nothing was changed.")
    if foreign := postgres.foreign_tables():
        raise Problem(
            "The database holds tables that are not Whetstone's, such as %(table)s. "
            "Restore into a database of its own. Nothing was changed.",
            table=foreign[0],
        )
    if any((held := postgres.counts()).values()) and not replace:
        raise Problem(
            "This installation holds data (%(held)s). Add --replace to destroy it, "
            "or set WHETSTONE_HOME or WHETSTONE_DATABASE_URL to an empty one. Nothing was changed.",
            held=format_counts(held),
        )


def _unpack(archive: zipfile.ZipFile, member: str, target: Path) -> None:
    for parent in reversed(target.parents):
        if not parent.exists():
            parent.mkdir(mode=0o700)
    partial = target.with_name(f"{target.name}.partial")
    try:
        partial.touch(mode=0o600)
        with archive.open(member) as source, partial.open("wb") as copy:
            shutil.copyfileobj(source, copy)
        flush(partial)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
