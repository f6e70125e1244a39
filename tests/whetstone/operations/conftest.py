import pytest
from django.db import connection

from tests.search.conftest import add, api, api_as, ask, make_collection, owner  # noqa: F401


@pytest.fixture
def folder(settings, tmp_path):
    """An empty folder of files."""
    settings.MEDIA_ROOT = tmp_path / "files"
    settings.MEDIA_ROOT.mkdir()
    return settings.MEDIA_ROOT


@pytest.fixture
def notes(folder, make_collection):  # noqa: F811
    """A collection with one uploaded file."""
    from django.core.files.base import ContentFile

    from search.ingest import actions, intake, worker

    collection = make_collection()
    actions.submit(collection, [intake.from_file(ContentFile(b"The ferry leaves at noon.", "ferry.txt"), "ferry.txt")])
    worker.drain(collection.pk, 600)
    return collection


@pytest.fixture
def move(transactional_db, monkeypatch, settings, tmp_path):
    """Switch to an empty database and folder. Earlier tests' index tables would only slow the dump."""
    from whetstone.operations.backups import postgres

    with connection.cursor() as cursor:
        for table in postgres.column("SELECT tablename FROM pg_tables WHERE tablename ^@ 'search_ix'"):
            cursor.execute(f"DROP TABLE {table}")
        cursor.execute("DROP DATABASE IF EXISTS restored")
        cursor.execute("CREATE DATABASE restored")

    def move():
        connection.close()
        monkeypatch.setitem(connection.settings_dict, "NAME", "restored")
        settings.MEDIA_ROOT = tmp_path / "restored"

    yield move
    connection.close()
    monkeypatch.undo()


@pytest.fixture
def live(move):
    """An installation in a database that a restore may replace. List it before the fixtures that store rows."""
    with connection.cursor() as cursor:
        cursor.execute("DROP DATABASE restored")
        cursor.execute(f"CREATE DATABASE restored TEMPLATE {connection.settings_dict['NAME']}")
    move()
