"""Installing, from a conda channel in a folder."""

import hashlib
import io
import json
import tarfile

import pytest
from django.db import connection

from whetstone.runtime import database
from whetstone.runtime.services import programs

PLACEHOLDER = "/opt/placeholder"


@pytest.fixture
def offer(tmp_path, monkeypatch):
    """Add a version of pgvector to the channel. Its one file holds the path that it is installed under."""
    channel, packages = tmp_path / "channel" / "noarch", {}
    channel.mkdir(parents=True)
    monkeypatch.setattr(programs, "CHANNEL", channel.parent.as_uri())
    monkeypatch.setattr(programs, "PACKAGES", ("pgvector >=0.8",))
    monkeypatch.setattr(programs.account, "grant_passage", lambda *_: None)

    def offer(version):
        record = {"name": "pgvector", "version": version, "build": "0", "build_number": 0, "subdir": "noarch"}
        path = {"_path": "bin/where", "path_type": "hardlink", "file_mode": "text", "prefix_placeholder": PLACEHOLDER}
        members = {
            "info/index.json": json.dumps(record),
            "info/paths.json": json.dumps({"paths_version": 1, "paths": [path]}),
            "bin/where": PLACEHOLDER,
        }
        with tarfile.open(file := channel / f"pgvector-{version}-0.tar.bz2", "w:bz2") as archive:
            for name, text in members.items():
                member = tarfile.TarInfo(name)
                member.size = len(text)
                archive.addfile(member, io.BytesIO(text.encode()))
        packages[file.name] = record | {"depends": [], "sha256": hashlib.sha256(file.read_bytes()).hexdigest()}
        (channel / "repodata.json").write_text(json.dumps({"info": {"subdir": "noarch"}, "packages": packages}))

    return offer


def test_programs_are_installed_once_under_their_own_path(offer, tmp_path, capfd):
    folder = tmp_path / "programs"
    offer("0.8.1")
    programs.install(folder)
    assert programs.executable(folder, "where").read_text() == str(folder / "conda")
    capfd.readouterr()
    offer("0.8.10")
    programs.install(folder)
    assert capfd.readouterr().err == ""
    assert {each.name for each in folder.iterdir()} == {"conda", "receipt", "install.lock"}


def test_the_extension_follows_the_servers_version(db):
    with connection.cursor() as cursor:
        cursor.execute("UPDATE pg_extension SET extversion = '0.8.0' WHERE extname = 'vector'")
        database.update_pgvector()
        cursor.execute("SELECT installed_version = default_version FROM pg_available_extensions WHERE name = 'vector'")
        assert cursor.fetchone() == (True,)
