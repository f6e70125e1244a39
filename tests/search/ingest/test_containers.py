"""An archive's files and a mail's attachments are documents that come, change and go with their container."""

import pytest
from django.core.files.base import ContentFile
from django.core.management import call_command
from django.test import Client

from search import access
from search.ingest import actions, intake, worker
from search.models import Role
from search.restrictions.actions import restrict
from search.restrictions.audience import Audience
from tests.search.parsers.builders import zipped
from tests.search.parsers.mail_builders import mail

BASE = "/api/v1/collections/notes/"
LEAVE, PAY = "# Leave\n\nEveryone has 25 days of leave.", "Salaries are paid on the 20th."
LETTER = mail("Pay day", "See the attachment.", attachments=[("pay.txt", PAY.encode()), ("tool.exe", b"MZ")])


@pytest.fixture
def notes(make_collection):
    return make_collection()


@pytest.fixture
def send(notes, owner):
    def send(name, data):
        actions.submit(notes, [intake.from_file(ContentFile(data, name))], owner)
        worker.drain(notes.pk, 600)
        return dict(notes.documents.searchable().values_list("source", "pk"))

    return send


@pytest.fixture
def rita(notes, django_user_model):
    rita = django_user_model.objects.create_user("rita")
    notes.memberships.create(user=rita, role=Role.READER)
    return rita


def seen_by(user, collection):
    return set(access.documents(user, collection).values_list("source", flat=True))


def browser_of(user):
    client = Client()
    client.force_login(user)
    return client


def test_an_archive_goes_in_as_its_files_and_is_replaced_and_deleted_whole(notes, send, ask, api):
    notion_page = f"hr/Pay day {'0123456789abcdef' * 2}.txt"
    first = send("wiki.zip", zipped({"hr/leave.md": LEAVE, notion_page: PAY, "tool.exe": "MZ"}))
    listed = api.get(f"{BASE}documents/").json()["results"]
    assert {(each["title"], each["origin"]) for each in listed} == {("Leave", "wiki.zip"), ("Pay day", "wiki.zip")}
    jobs = {job["source"]: job["unread"] for job in api.get(f"{BASE}jobs/").json()["results"]}
    assert jobs["wiki.zip"] == ["Files of these kinds were not read: .exe (1)."]
    assert "25 days" in ask(notes, "How many days of leave are there?").record.answer

    second = send("wiki.zip", zipped({"hr/leave.md": LEAVE.replace("25", "30")}))
    assert second == {"wiki.zip/hr/leave.md": first["wiki.zip/hr/leave.md"]} and notes.documents.count() == 1
    assert "30 days" in ask(notes, "How many days of leave are there?").record.answer

    assert api.delete(f"{BASE}documents/?source=wiki").status_code == 404
    assert api.delete(f"{BASE}documents/?source=wiki.zip").status_code == 204
    assert not notes.documents.exists() and not notes.jobs.exists()


def test_an_archive_that_no_longer_opens_withdraws_its_files(notes, send):
    send("wiki.zip", zipped({"leave.md": LEAVE}))
    assert send("wiki.zip", b"PK\x03\x04") == {} and notes.documents.get().withdrawal == "unreadable"


def test_a_mail_lists_what_was_not_read_and_takes_its_attachments_with_it(notes, send, owner):
    found = send("pay.eml", LETTER)
    assert set(found) == {"pay.eml", "pay.eml/pay.txt"}
    browser, page = browser_of(owner), f"/c/notes/documents/{found['pay.eml']}/"
    assert "These attachments were not read: tool.exe." in browser.get(page).text
    assert "Partly read" in browser.get("/c/notes/documents/").text
    browser.post(f"{page}delete/")
    assert not notes.documents.exists()


def test_what_is_inside_has_the_restrictions_of_each_file_around_it(notes, send, django_user_model):
    cora = django_user_model.objects.create_user("cora")
    notes.memberships.create(user=cora, role=Role.CONTRIBUTOR)
    found = send("all.zip", zipped({"leave.md": LEAVE, "pay.eml": LETTER}))
    browser, original = browser_of(cora), f"/c/notes/documents/{found['all.zip/pay.eml']}/original/"

    def seen_with(restricted):
        notes.restrictions.all().delete()
        restrict(notes, restricted, Audience())
        return set(access.documents(cora, notes).values_list("source", flat=True))

    assert browser.get(original).status_code == 200
    assert seen_with("all.zip") == set()
    assert seen_with("all.zip/pay.eml") == {"all.zip/leave.md"}
    assert seen_with("all.zip/pay.eml/pay.txt") == {"all.zip/leave.md", "all.zip/pay.eml"}
    assert browser.get(original).status_code == 403  # the mail's file holds the attachment
    (replacement,) = actions.submit(notes, [intake.from_file(ContentFile(zipped({"a.txt": "A"}), "all.zip"))], cora)
    assert "restricted" in replacement.error

    assert "2 documents came in" in browser.get("/c/notes/documents/?in=all.zip").text
    browser.post("/c/notes/documents/delete/?in=all.zip")
    assert notes.documents.get().source == "all.zip/pay.eml/pay.txt"


def test_the_command_counts_an_archives_files_and_says_what_it_left(notes, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("search.management.commands.ingest.finish", lambda *_: worker.drain(notes.pk, 600))
    (path := tmp_path / "wiki.zip").write_bytes(zipped({"leave.md": LEAVE, "tool.exe": "MZ"}))
    call_command("ingest", str(path), collection="notes")
    said = capsys.readouterr()
    assert said.out.startswith("1 added, 0 replaced, 0 failed.") and "partly   wiki.zip: Files of" in said.err


def test_a_file_that_moves_inside_its_archive_keeps_its_id_and_its_restriction(notes, send, rita):
    first = send("wiki.zip", zipped({"Export-1/leave.md": LEAVE, "Export-1/pay.txt": PAY, "old.txt": "Fax us."}))
    restrict(notes, "wiki.zip/Export-1/pay.txt", Audience())
    second = send("wiki.zip", zipped({"Export-2/leave.md": LEAVE, "Export-2/pay.txt": PAY}))
    assert second["wiki.zip/Export-2/pay.txt"] == first["wiki.zip/Export-1/pay.txt"]
    assert seen_by(rita, notes) == {"wiki.zip/Export-2/leave.md"}
    assert notes.documents.count() == 2

    send("mine.zip", zipped({"pay.txt": PAY}))
    assert access.documents(rita, notes).filter(source="mine.zip/pay.txt").exists()


def test_deleting_a_page_leaves_those_whose_addresses_begin_with_its_own(notes, send, api):
    lines = [f'{{"source": "https://wiki.test/{path}", "text": "About {path}."}}' for path in ("hr", "hr/leave")]
    found = send("pages.jsonl", "\n".join(lines).encode())
    assert api.delete(f"{BASE}documents/{found['https://wiki.test/hr']}/").status_code == 204
    assert notes.documents.get().source == "https://wiki.test/hr/leave"


@pytest.mark.parametrize(("old", "new"), [("Export-1/", "Export-2/"), ("", "Export-2/"), ("Export-1/", "")])
def test_a_restricted_folder_stays_so_in_an_export_with_another_top_folder(notes, send, rita, old, new):
    send("wiki.zip", zipped({f"{old}leave.md": LEAVE, f"{old}HR/pay.txt": PAY}))
    restrict(notes, f"wiki.zip/{old}HR/", Audience(), prefix=True)
    send("wiki.zip", zipped({f"{new}leave.md": LEAVE, f"{new}HR/gus.txt": "Gus leaves.", f"{new}bus.txt": "Bus 5."}))
    assert seen_by(rita, notes) == {f"wiki.zip/{new}leave.md", f"wiki.zip/{new}bus.txt"}
    assert not notes.restrictions.filter(undecided=True).exists()


def test_an_unknown_file_is_held_when_a_restricted_one_leaves_the_archive(notes, send, rita):
    send("wiki.zip", zipped({"Export-1/leave.md": LEAVE, "Export-1/pay.txt": PAY}))
    restrict(notes, "wiki.zip/Export-1/pay.txt", Audience())
    send("wiki.zip", zipped({"Export-2/leave.md": LEAVE, "Export-2/People/wages.txt": "Seniors earn €99,500."}))
    assert seen_by(rita, notes) == {"wiki.zip/Export-2/leave.md"}
    assert notes.restrictions.get(undecided=True).source == "wiki.zip/Export-2/People/wages.txt"
