"""The database as SQL, out through pg_dump and in through psql. Both come with the embedded server's programs."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Any

from django.apps import apps
from django.conf import settings
from django.db import connection

from search.messages import Problem
from whetstone.runtime import database
from whetstone.runtime.services import programs

_COUNTED = {"users": "auth_user", "collections": "search_collection", "documents": "search_document"}
# Whatever would sign someone in by itself, or be good for a second use after a restore. Their rows are left out.
_SIGN_INS = ("django_session", "accounts_signinlink", "socialaccount_socialtoken")
_NEEDS_17 = b"SET transaction_timeout = 0;\n"
_FUNCTIONS = """
SELECT oid::regprocedure::text FROM pg_proc WHERE pronamespace = current_schema()::regnamespace
AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = pg_proc.oid AND deptype = 'e') AND proname ^@ ANY(%s)
"""
_SESSIONS = """
SELECT count(*) FROM pg_stat_activity
WHERE datname = current_database() AND usename = current_user AND backend_type = 'client backend'
AND pid <> pg_backend_pid()
"""


def column(statement: str, *values: Any) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        return [row[0] for row in cursor.fetchall()]


def counts() -> dict[str, int]:
    """In SQL, since the schema may be an older version's."""
    present = tables()
    return {name: column(f"SELECT count(*) FROM {table}")[0] for name, table in _COUNTED.items() if table in present}


def other_sessions() -> int:
    return int(column(_SESSIONS)[0])


def foreign_tables() -> list[str]:
    ours = tuple(_prefixes())
    return [table for table in tables() if not table.startswith(ours)]


def dump(snapshot: str, target: IO[bytes]) -> None:
    portable = ["--no-owner", "--no-privileges", "--no-comments", "--no-tablespaces", "--encoding=UTF8"]
    excluded = [f"--exclude-table-data={table}" for table in _SIGN_INS]
    with _run_program("pg_dump", [f"--snapshot={snapshot}", *portable, *excluded], stdout=subprocess.PIPE) as process:
        assert process.stdout
        target.write(process.stdout.read(4096).replace(_NEEDS_17, b"", 1))
        shutil.copyfileobj(process.stdout, target)


def replace_with(source: IO[bytes], *, first: Sequence[str], keep: str) -> None:
    """In one transaction, which commits only if the whole dump has been sent and applied.

    The statements of `first` see the old data. The table `keep` stays.
    """
    quote = connection.ops.quote_name
    opening = ["BEGIN", "SELECT pg_advisory_xact_lock({}, {})".format(*database.MIGRATION_LOCK), *first]
    opening += [f"DROP TABLE {quote(table)} CASCADE" for table in tables() if table != keep]
    opening += [f"DROP FUNCTION {function}" for function in column(_FUNCTIONS, _prefixes())]
    options = ["--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse"]
    with _run_program("psql", options, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
        assert process.stdin
        with suppress(BrokenPipeError), process.stdin:  # it has stopped at an error, and its status says so
            process.stdin.write("".join(f"{statement};\n" for statement in opening).encode())
            shutil.copyfileobj(source, process.stdin)
            process.stdin.write(b"\nCOMMIT;\n")


def tables() -> list[str]:
    return column("SELECT tablename FROM pg_tables WHERE schemaname = current_schema() ORDER BY 1")


def _prefixes() -> list[str]:
    labels = {"django", *apps.app_configs}
    if "search_passage" in tables():  # the database is Whetstone's, perhaps a later version's
        labels |= {label for label, _ in database.applied_migrations()}
    return [f"{label}_" for label in labels]


@contextmanager
def _run_program(program: str, arguments: list[str], **streams: Any) -> Iterator[subprocess.Popen[bytes]]:
    programs.install(settings.WHETSTONE_PROGRAMS)
    connection.ensure_connection()
    reached = connection.connection.info
    command = [str(programs.executable(settings.WHETSTONE_PROGRAMS, program)), "--no-password", *arguments]
    # Other users can read a command line, so the password, which `dsn` leaves out, goes in the environment.
    environment = os.environ | {"PGPASSWORD": reached.password}
    with tempfile.TemporaryFile("w+", errors="replace") as said:
        with subprocess.Popen([*command, f"--dbname={reached.dsn}"], env=environment, stderr=said, **streams) as child:
            yield child
        if child.returncode:
            said.seek(0)
            errors = [line.strip() for line in said if "error" in line.lower()]
            cause = errors[0] if errors else f"exit status {child.returncode}"
            raise Problem("%(program)s failed (%(cause)s). Nothing was changed.", program=program, cause=cause)
