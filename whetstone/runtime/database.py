"""Checking a database and bringing its schema up to date."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from django.core.management import call_command
from django.db import DatabaseError, ProgrammingError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from search.jobs import Lock
from search.messages import Problem
from whetstone.runtime.console import first_line, say

# The two-key form of an advisory lock cannot collide with the one-key form.
MIGRATION_LOCK = (Lock.MIGRATION, 0x4D494752)
OLDEST_PGVECTOR = (0, 8)
_PGVECTOR_VERSIONS = """
SELECT extversion, default_version, pg_has_role(extowner, 'USAGE')
FROM pg_extension JOIN pg_available_extensions ON name = extname WHERE extname = 'vector'
"""


def check_external() -> None:
    try:
        connection.ensure_connection()
    except DatabaseError as error:
        raise Problem(
            "Cannot reach the database (%(cause)s). "
            "Check WHETSTONE_DATABASE_URL, or unset it to use the embedded database.",
            cause=first_line(error),
        ) from error


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """For setting the database up. The lock is in the database, so it also holds between machines."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s, %s)", MIGRATION_LOCK)
        yield
    finally:
        # Ending the session releases the lock, whatever state the session is in.
        connection.close()


def migrate() -> None:
    update_pgvector()
    if not has_pending_migrations():
        return
    try:
        with one_at_a_time():
            if has_pending_migrations():
                say("Updating the database schema...")
                enable_pgvector()
                call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
    except ProgrammingError as error:
        raise Problem(
            "Cannot update the database schema (%(cause)s). Whetstone needs a database of its own, owned by its user.",
            cause=first_line(error),
        ) from error


def applied_migrations() -> set[tuple[str, str]]:
    return set(MigrationRecorder(connection).applied_migrations())


def unknown_migrations(migrations: Iterable[tuple[str, str]]) -> list[str]:
    """Those that this version does not have: a later one wrote them."""
    known = MigrationLoader(None).disk_migrations
    return sorted(f"{app}.{name}" for app, name in migrations if (app, name) not in known)


def has_pending_migrations() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def enable_pgvector() -> None:
    with connection.cursor() as cursor:
        try:
            cursor.execute("CREATE EXTENSION IF NOT EXISTS vector")
        except DatabaseError as error:
            raise Problem(
                "The database lacks pgvector (%(cause)s). "
                "Install pgvector on its server, then run CREATE EXTENSION vector in it as a superuser.",
                cause=first_line(error),
            ) from error
        cursor.execute("SELECT extversion FROM pg_extension WHERE extname = 'vector'")
        (version,) = cursor.fetchone()
    check_pgvector(version)


def update_pgvector() -> None:
    """Follow the server to a newer pgvector. Its fixes are in its library, so they hold even if this is not allowed."""
    with connection.cursor() as cursor:
        cursor.execute(_PGVECTOR_VERSIONS)
        for installed, available, may_update in cursor.fetchall():
            if may_update and parse_version(available) > parse_version(installed):
                # A hosted server may refuse even the owner, and another process may be at it.
                with suppress(DatabaseError):
                    cursor.execute("ALTER EXTENSION vector UPDATE")


def parse_version(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)))


def check_pgvector(version: str) -> None:
    if parse_version(version) < OLDEST_PGVECTOR:
        raise Problem(
            "The database has pgvector %(version)s, and Whetstone needs 0.8 or later. "
            "Upgrade it on the server, then run ALTER EXTENSION vector UPDATE.",
            version=version,
        )
