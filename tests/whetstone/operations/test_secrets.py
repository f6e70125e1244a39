"""Nothing in a backup or in the database signs anyone in, or opens the language model."""

import zipfile

import pytest
from django.contrib.sessions.models import Session
from django.core.management import call_command
from django.db import connection

from search.collections import actions as collections
from search.connectors import actions as sources
from search.inference.chat.server import Server
from search.messages import Problem
from search.runs import language_model
from tests.whetstone.operations.backing_up import put, rewritten
from whetstone.accounts import actions as accounts
from whetstone.accounts.models import SignInLink
from whetstone.operations.backups import postgres
from whetstone.operations.backups.create import back_up
from whetstone.operations.doctor import services
from whetstone.operations.doctor.results import CheckWarning
from whetstone.runtime import database
from whetstone.runtime.home import Home

SERVER = Server("model", "https://user:hunter2@llm.example/v1?code=swordfish", "sk-very-secret")
SECRETS = ("hunter2", "swordfish", "sk-very-secret")


def test_a_backup_holds_no_secret(move, folder, owner, client, settings, tmp_path, capsys):
    owner.is_staff = True
    owner.save()
    client.force_login(owner)
    accounts.create_link(owner)
    language_model.connect(SERVER)
    back_up(path := tmp_path / "backup.zip")
    with zipfile.ZipFile(path) as archive:
        everything = b"".join(map(archive.read, archive.namelist())).decode()
    secrets = (*SECRETS, client.session.session_key, SignInLink.objects.get().digest, str(settings.SECRET_KEY))
    assert "llm.example" in everything and [secret for secret in secrets if secret in everything] == []

    move()
    put(path)
    assert language_model.connected() == SERVER and client.get("/settings/").status_code == 302
    assert "Enter it again" not in capsys.readouterr().err


def test_without_the_secret_key_a_restore_asks_for_the_models_key(
    move, folder, owner, client, settings, tmp_path, capsys
):
    owner.is_staff = True
    owner.save()
    language_model.connect(SERVER)
    back_up(path := tmp_path / "backup.zip")
    move()
    settings.SECRET_KEY = "another machine's"
    put(path)
    assert language_model.connected() is None and "Enter it again" in capsys.readouterr().err
    with pytest.raises(CheckWarning, match="another secret key"):
        services.language_model()
    client.force_login(owner)
    page = client.get("/settings/").text
    assert "Enter it again" in page and 'value="https://llm.example/v1"' in page
    language_model.connect(SERVER)
    assert language_model.connected() == SERVER and "Enter it again" not in client.get("/settings/").text


def test_an_earlier_backups_sign_ins_are_not_honoured(live, owner, client, settings, tmp_path, monkeypatch):
    client.force_login(owner)
    link = accounts.create_link(owner)
    call_command("migrate", "operations", "0001", verbosity=0)
    monkeypatch.setattr(postgres, "_SIGN_INS", ())
    back_up(path := tmp_path / "backup.zip")
    put(rewritten(path, lambda members, _: members.update({"secret-key": b"exposed"})), replace=True)
    assert (client.get("/accounts/").status_code, client.get(link).status_code) == (302, 410)
    assert (
        not (settings.WHETSTONE_HOME / "secret-key").exists()
        and Home(settings.WHETSTONE_HOME).secret_key() != "exposed"
    )


def test_the_upgrade_encrypts_a_clear_key_and_ends_sessions(live, owner, client):
    client.force_login(owner)
    call_command("migrate", "operations", "0001", verbosity=0)
    call_command("migrate", "search", "0005", verbosity=0)
    with connection.cursor() as cursor:
        cursor.execute(
            "INSERT INTO search_languagemodel (id, model, base_url, api_key, context_tokens) "
            "VALUES (1, %s, %s, %s, %s)",
            [SERVER.model, SERVER.base_url, SERVER.api_key, SERVER.context or 4096],
        )
    database.migrate()
    assert language_model.connected() == SERVER and not Session.objects.exists()
    connection.cursor().execute("CHECKPOINT")
    (stored,) = postgres.column("SELECT pg_read_binary_file(pg_relation_filepath('search_languagemodel'))")
    assert b"llm.example" in stored and not any(secret.encode() in stored for secret in SECRETS)


def test_the_key_that_earlier_backups_hold_is_never_used(tmp_path):
    home, exposed = Home(tmp_path), tmp_path / "secret-key"
    exposed.write_text("exposed\n")
    with pytest.raises(Problem, match="earlier backups hold"):
        home.retire_exposed_key("exposed")
    home.retire_exposed_key(home.secret_key())
    assert home.secret_key() != "exposed" and not exposed.exists()


def test_a_repositorys_token_is_in_no_backup_and_does_not_come_back(live, owner, settings, tmp_path, capsys):
    notes = collections.create(owner, "notes")
    kept, forgotten, removed = (
        sources.add(notes, owner, f"https://git.test/{name}.git", token="swordfish", paused=True) for name in "abc"
    )
    back_up(path := tmp_path / "backup.zip")
    with zipfile.ZipFile(path) as archive:
        everything = b"".join(map(archive.read, archive.namelist()))
    assert b"git.test" in everything and b"swordfish" not in everything
    sources.update(forgotten, token="")
    sources.remove(removed, keep_documents=False)
    settings.SECRET_KEY = "another"
    put(path, replace=True)
    assert [source.credentials for source in notes.sources.all()] == [kept.credentials, "", ""]
    assert f"The token for {kept.location} cannot be read" in capsys.readouterr().err
