import json
import random
import zipfile
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import IntegrityError, connection

from feedback.models import Account, Entry
from feedback.store import ledger
from search.messages import Problem
from search.models import Collection, Document
from tests.search.samples import delete_document
from tests.whetstone.operations.backing_up import put, rewritten
from whetstone.operations.backups import postgres
from whetstone.operations.backups.archive import open_verified
from whetstone.operations.backups.create import back_up
from whetstone.runtime import database


def test_a_backup_holds_one_instant_and_a_restore_destroys_nothing_unasked(
    move, notes, owner, ask, tmp_path, monkeypatch
):
    before, document, dump = (
        ask(notes, "When does the ferry leave?").record.answer,
        Document.objects.get(),
        postgres.dump,
    )
    ledger.account(owner.pk)
    default_storage.save("models/a.zip", ContentFile(b"weights"))

    def dump_after_a_deletion(snapshot, target):
        with ThreadPoolExecutor(1) as other:
            other.submit(delete_document, document).result()
            other.submit(lambda: connection.close()).result()
        dump(snapshot, target)

    monkeypatch.setattr(postgres, "dump", dump_after_a_deletion)
    manifest, missing = back_up(path := tmp_path / "backup.zip")
    assert (manifest.counts["documents"], missing, path.stat().st_mode & 0o777) == (1, 0, 0o600)
    assert not Document.objects.exists() and not default_storage.exists(document.file.name)
    with pytest.raises(Problem, match="exists"):
        back_up(path)

    move()
    put(path)
    assert ask(Collection.objects.get(), "When does the ferry leave?").record.answer == before != ""
    assert Document.objects.get().file.read() == b"The ferry leaves at noon."
    assert default_storage.open("models/a.zip").read() == b"weights"
    assert Account.objects.get(user=owner.pk).balance == ledger.WELCOME
    with pytest.raises(IntegrityError):  # the triggers are back too
        Entry.objects.update(amount=5)

    User.objects.create(username="later")
    later = default_storage.save(f"documents/ab/{'ab' * 16}", ContentFile(b"later"))
    with pytest.raises(Problem, match=r"users: 2.*--replace"):
        put(path)
    with psycopg.connect(**connection.get_connection_params()), pytest.raises(Problem, match="in use"):
        put(path, replace=True)
    broken = rewritten(path, lambda members, _: members.update({"database.sql": b"SELECT 1/0;", "files/extra": b""}))
    with pytest.raises(Problem, match="division by zero"):
        put(broken, replace=True)
    assert User.objects.count() == 2 and default_storage.exists(later) and not default_storage.exists("extra")
    put(path, replace=True)
    assert User.objects.count() == 1 and not default_storage.exists(later)

    connection.cursor().execute("CREATE TABLE payroll ()")
    with pytest.raises(Problem, match="payroll"):
        put(path, replace=True)


def test_an_older_backup_is_migrated(move, folder, tmp_path):
    move()
    database.enable_pgvector()
    call_command("migrate", "auth", verbosity=0)
    call_command("migrate", "search", "0002", verbosity=0)
    User.objects.create(username="ada")
    manifest, _ = back_up(tmp_path / "old.zip")
    assert "operations" not in dict(manifest.migrations)
    put(tmp_path / "old.zip", replace=True)
    assert not database.has_pending_migrations() and ledger.account(User.objects.get(username="ada").pk).balance


@pytest.fixture
def small(tmp_path):
    manifest = {"format": 1, "version": "0", "created": "2025-01-01T00:00:00Z", "migrations": [], "counts": {}}
    with zipfile.ZipFile(path := tmp_path / "small.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("database.sql", "SELECT 1;" * 20)
        archive.writestr("manifest.json", json.dumps(manifest | {"members": {"database.sql": 180}}))
    return path


def test_damage_is_refused_unless_it_changes_nothing(small):
    whole, chance, refused = small.read_bytes(), random.Random(0), 0
    flipped = [whole[:at] + bytes([whole[at] ^ 1 << chance.randrange(8)]) + whole[at + 1 :] for at in range(len(whole))]
    for data in (*flipped, *(whole[:length] for length in range(0, len(whole), 20))):
        small.write_bytes(data)
        try:
            with open_verified(small) as (archive, manifest):
                assert (archive.read("database.sql"), manifest.created.year) == (b"SELECT 1;" * 20, 2025)
        except Problem as problem:
            refused += "damaged" in str(problem)
    assert len(whole) / 2 < refused < len(whole)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda _, manifest: manifest.update(format=2, counts="of another shape"), "later version"),
        (lambda _, manifest: manifest.update(migrations=[["search", "9999_future"]]), "later version"),
        (lambda members, _: members.pop("database.sql"), "differ from its manifest"),
        (lambda members, _: members.update({"files/../secret-key": b""}), "out of its folder"),
        (lambda members, _: members.update({"files//absolute": b""}), "out of its folder"),
    ],
)
def test_an_archive_that_cannot_be_restored_says_why(small, change, said):
    with pytest.raises(Problem, match=said):
        call_command("restore", rewritten(small, change), "--check")


def test_a_missing_folder_is_not_taken_for_a_files_name(tmp_path):
    with pytest.raises(Problem, match="no folder"):
        call_command("backup", f"{tmp_path}/nightly/")
