"""What a restore remembers of the installation that it replaces, until it has been carried across.

It is a table that the load's own transaction fills, so a restore that is killed after the load is finished by the next
command. Rows are kept as JSON, since their schema may be an earlier or a later version's.
"""

import json
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cached_property
from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

from search.models import Collection
from whetstone.operations import tombstones
from whetstone.operations.backups import history, postgres
from whetstone.operations.backups.archive import Manifest
from whetstone.operations.models import Sample, Tombstone

M = TypeVar("M", bound=Model)
Columns = Mapping[type[Model], Sequence[str]]  # of each model, those to remember; none stands for all

TABLE = "operations_replaced"
_BACKUP, _TABLES = "(backup)", "(tables)"  # in place of a table's name
_FIRST_WITH_HISTORY = ("operations", "0002_end_sessions")
_MIGRATION: type[Model] = MigrationRecorder.Migration
_ALWAYS: Columns = {User: (), Collection: (), Sample: (), Tombstone: (), _MIGRATION: ()}
_COLUMNS = (
    "SELECT column_name FROM information_schema.columns WHERE table_schema = current_schema() AND table_name = %s"
)


def is_pending() -> bool:
    return TABLE in postgres.tables()


def statements(manifest: Manifest, wanted: Columns, *, is_empty: bool) -> list[str]:
    """The SQL that fills the table. After an unfinished restore, it still describes the last installation that ran."""
    written = []
    if not is_pending():
        written.append(f"CREATE TABLE {TABLE} (name text NOT NULL, data jsonb NOT NULL)")
        for model, columns in () if is_empty else {**wanted, **_ALWAYS}.items():
            written += _copy(model._meta.db_table, columns)
    backup = {"created": manifest.created.isoformat(), "has_history": _FIRST_WITH_HISTORY in manifest.migrations}
    return [*written, f"DELETE FROM {TABLE} WHERE name = '{_BACKUP}'", _insert(_BACKUP, backup)]


def _copy(table: str, columns: Sequence[str]) -> list[str]:
    if not (present := [name for name in postgres.column(_COLUMNS, table) if not columns or name in columns]):
        return []
    last_id = None
    if "id" in present:
        (last_id,) = postgres.column("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, 'id'))", table)
    selected = ", ".join(map(connection.ops.quote_name, present))
    return [
        _insert(_TABLES, {"table": table, "columns": present, "last_id": last_id or 0}),
        f"INSERT INTO {TABLE} SELECT '{table}', to_jsonb(kept) FROM (SELECT {selected} FROM {table}) AS kept",
    ]


def _insert(name: str, data: Mapping[str, Any]) -> str:
    statement = f"INSERT INTO {TABLE} VALUES (%s, %s)"
    return str(connection.ops.compose_sql(statement, [name, json.dumps(data)]))  # type: ignore[attr-defined]


def _read(name: str) -> list[dict[str, Any]]:
    return list(map(json.loads, postgres.column(f"SELECT data::text FROM {TABLE} WHERE name = %s", name)))


class Replaced:
    """The replaced installation, beside the restored one. Ids are used again after a restore, so times go with them."""

    def __init__(self) -> None:
        (backup,) = _read(_BACKUP)
        self.backup_created = datetime.fromisoformat(backup["created"])
        self._backup_has_history = backup["has_history"]
        self._tables = {row["table"]: row for row in _read(_TABLES)}

    def has(self, model: type[Model], column: str | None = None) -> bool:
        table = self._tables.get(model._meta.db_table)
        return table is not None and column in (None, *table["columns"])

    def rows(self, model: type[M]) -> list[M]:
        """As unsaved instances, whose relations must not be followed. A field that was not kept has its default."""
        fields = model._meta.concrete_fields
        return [
            model(**{field.attname: field.to_python(row[field.column]) for field in fields if field.column in row})
            for row in _read(model._meta.db_table)
        ]

    def drop(self) -> None:
        with connection.cursor() as cursor:
            cursor.execute(f"DROP TABLE {TABLE}")

    @cached_property
    def shared_until(self) -> datetime | None:
        """The last time at which the two are known to have held the same data. None for another installation."""
        founded = min(postgres.column("SELECT applied FROM django_migrations"))
        if founded not in {row.applied for row in self.rows(_MIGRATION)}:  # type: ignore[attr-defined]
            return None
        seen = history.times(self.rows(Sample))
        shared = seen & {self.backup_created, *history.recorded_backups()}
        if seen and not self._backup_has_history:
            shared.add(min(self.backup_created, *seen))
        return max(shared, default=founded)

    @property
    def has_diverged(self) -> bool:
        """Whether the backup holds changes that the replaced installation never saw, as when that was an older copy."""
        return self.shared_until != self.backup_created

    def knew(self, row: Model) -> bool:
        """Whether it once had this restored row. Only then does the row's absence mean that someone removed it."""
        if not (self.shared_until and self.has(type(row))):
            return False
        if not self.has_diverged:
            return True
        if created := getattr(row, "created", None) or getattr(row, "date_joined", None):
            return bool(created <= self.shared_until)
        return not self.has(type(row), "id") or bool(row.pk <= self._tables[row._meta.db_table]["last_id"])

    def has_tombstone(self, row: Model) -> bool:
        """Whether this restored row was removed after the backup, however many restores ago."""
        return bool(self._tombstones) and tombstones.fingerprint(row) in self._tombstones

    @cached_property
    def _tombstones(self) -> set[str]:
        return {tombstone.fingerprint for tombstone in self.rows(Tombstone) if tombstone.created > self.backup_created}

    def counterparts(self, model: type[M], created: str = "created") -> dict[int, M]:
        """Its rows that the backup has too, by id."""
        restored = set(model._default_manager.values_list("pk", created))
        return {row.pk: row for row in self.rows(model) if (row.pk, getattr(row, created)) in restored}

    @cached_property
    def users(self) -> dict[int, User]:
        return self.counterparts(User, "date_joined")

    @cached_property
    def collections(self) -> dict[int, Collection]:
        return self.counterparts(Collection)
