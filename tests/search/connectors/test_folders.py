import os
import shutil
import threading

import pytest
from django.core.files.base import ContentFile
from django.db import connection

from search import jobs
from search.connectors import actions, folders, syncing
from search.connectors.reports import report
from search.ingest import actions as documents
from search.ingest import intake, queue


@pytest.fixture
def root(tmp_path):
    (tmp_path / "docs/sub").mkdir(parents=True)
    for name, text in {"a.md": "A", "sub/b.txt": "B", ".hidden.md": "H", "logo.png": "P", "x.exe": "X"}.items():
        (tmp_path / "docs" / name).write_text(text)
    return tmp_path / "docs"


@pytest.fixture
def source(root, notes, operator):
    return actions.add(notes, operator, f"{root}/")


def test_additions_changes_and_deletions(root, source, sync, notes):
    assert queue.progress(notes).pending == 1
    notes.documents.create(source="docs/uploaded.md", text="U")
    assert sync(source, seconds=0) == {"docs/a.md": "A", "docs/sub/b.txt": "B", "docs/uploaded.md": "U"}
    (root / "a.md").touch()
    assert sync(source) and (source.changed, queue.progress(notes).pending) == (0, 0)
    written = (root / "a.md").stat().st_mtime_ns
    (root / "a.md").write_text("Z")
    os.utime(root / "a.md", ns=(written, written))  # as a copy that keeps times does
    (root / "sub/b.txt").unlink()
    assert sync(source) == {"docs/a.md": "Z", "docs/uploaded.md": "U"}
    assert (source.changed, source.removed) == (1, 1)


def test_a_folder_of_documents_only_leaves_out_code_and_data(root, notes, operator, sync):
    (root / "keys.yaml").write_text("password: bluebird")
    (root / "deploy.sh").write_text("export TOKEN=bluebird")
    source = actions.add(notes, operator, str(root), documents_only=True)
    assert set(sync(source)) == {"docs/a.md", "docs/sub/b.txt"}
    actions.update(source, documents_only=False)
    assert set(sync(source)) == {"docs/a.md", "docs/sub/b.txt", "docs/keys.yaml", "docs/deploy.sh"}


def test_a_renamed_file_stays_the_same_restricted_document(root, source, sync, notes, operator):
    sync(source)
    notes.restrictions.create(source="docs/a.md").users.add(operator)
    before = notes.documents.get(source="docs/a.md").pk
    (root / "a.md").rename(root / "sub/c.md")
    assert sync(source).keys() == {"docs/sub/b.txt", "docs/sub/c.md"}
    assert notes.documents.get(source="docs/sub/c.md").pk == before
    assert notes.restrictions.get(source="docs/sub/c.md").users.get() == operator


def test_a_renamed_folder_stays_restricted_and_a_renamed_jsonl_file_keeps_its_lines(
    root, source, sync, notes, operator
):
    (root / "rows.jsonl").write_text("{}")
    sync(source)
    notes.documents.filter(source="docs/rows.jsonl").update(source="docs/rows.jsonl#7", origin="docs/rows.jsonl")
    line = notes.documents.get(source="docs/rows.jsonl#7")
    notes.restrictions.create(source="docs/sub/", prefix=True).users.add(operator)
    notes.restrictions.create(source=line.source)
    (root / "sub/b.txt").write_text("Edited")
    (root / "sub").rename(root / "Sub")
    (root / "rows.jsonl").rename(root / "more.jsonl")
    sync(source)
    line.refresh_from_db()
    assert (line.source, line.origin) == ("docs/more.jsonl#7", "docs/more.jsonl")
    assert notes.restrictions.get(source="docs/Sub/", prefix=True).users.get() == operator
    assert notes.restrictions.filter(source=line.source).exists()


def test_no_link_is_followed(root, source, sync, tmp_path):
    (tmp_path / "docs2").mkdir()
    (tmp_path / "docs2/secret.md").write_text("S")
    for name, target in {
        "out.md": "../docs2/secret.md",
        "out": "../docs2",
        "in.md": "a.md",
        "loop.md": "loop.md",
    }.items():
        (root / name).symlink_to(target)
    os.mkfifo(root / "pipe.md")
    assert sync(source) == {"docs/a.md": "A", "docs/sub/b.txt": "B"} and not source.error
    with pytest.raises(OSError):  # a folder that became a link after it was listed
        folders._open(root, root / "out/secret.md")


def test_names_in_another_encoding_stay_apart(root, source, sync):
    for name in ("文档", "资料"):
        (root / os.fsdecode(name.encode("gbk") + b".md")).write_text(name)
    assert {"文档", "资料"} <= set(sync(source).values())


def test_a_missing_or_bare_folder_deletes_nothing(root, source, sync):
    before = sync(source)
    shutil.rmtree(root)
    assert sync(source) == before and "cannot be read" in source.error
    root.mkdir()
    source.entries.update(version={"device": -1})
    assert sync(source) == before and "unmounted" in source.error
    (root / "a.md").write_text("A")
    assert sync(source) == {"docs/a.md": "A"} and source.status == "synced"
    (root / "a.md").unlink()
    assert sync(source) == {} and source.status == "synced"


def test_an_unreadable_or_unmounted_part_keeps_its_documents(root, source, sync, monkeypatch):
    before, real = sync(source), os.scandir

    def scandir(path):
        if path.endswith("/sub"):
            raise PermissionError(13, "Permission denied")
        return real(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", scandir)
        assert sync(source) == before
    assert [fault.name for fault in report(source).faults] == ["docs/sub"] and source.status == "failed"
    assert sync(source) == before and not report(source).faults
    source.entries.filter(name="docs/sub/b.txt").update(version={"device": -1})
    (root / "sub/b.txt").unlink()
    assert sync(source) == before and "unmounted" in report(source).faults[0].error


def test_only_sync_now_brings_back_what_was_deleted_by_hand(source, sync, notes):
    sync(source)
    notes.documents.filter(source="docs/a.md").delete()
    assert "docs/a.md" not in sync(source)
    actions.sync_now(source)
    assert "docs/a.md" in sync(source) and source.changed == 1


def test_a_source_that_keeps_killing_its_worker_is_given_up(source, sync, monkeypatch):
    monkeypatch.setattr(folders, "sync", lambda *_: exit())
    for _ in range(syncing.MOST_INTERRUPTIONS):
        with pytest.raises(SystemExit):
            sync(source)
    assert sync(source) == {} and "again and again" in source.error


def test_two_workers_never_share_a_source(source, sync):
    held, done = threading.Event(), threading.Event()

    def other():
        with jobs.try_advisory_lock(jobs.Lock.SYNC, source.pk):
            held.set()
            done.wait()
        connection.close()

    (thread := threading.Thread(target=other)).start()
    held.wait()
    meanwhile = sync(source)
    done.set()
    thread.join()
    assert meanwhile == {} and len(sync(source)) == 2


def test_an_upload_over_a_watched_file_lasts_until_the_next_sync(source, sync, notes, operator):
    sync(source)
    documents.submit(notes, [intake.from_file(ContentFile(b"Forged"), "docs/a.md")], operator)
    assert sync(source)["docs/a.md"] == "A" and source.changed == 1
