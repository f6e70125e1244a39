"""Archives and mailboxes: which files come out, under which names, and which archives are refused."""

import io
import random
import re
import zipfile

import pytest

from search.messages import Problem
from search.parsers import limits
from search.parsers.containers import Unpacker
from tests.search.parsers.builders import zipped
from tests.search.parsers.mail_builders import mail, mailbox

NOTION_ID = "0123456789abcdef" * 2


def unpacker_of(name, data):
    unpacker = Unpacker(spool := io.BytesIO())
    unpacker.unpack(name, data)
    spool.seek(0)
    return unpacker, spool


def unpacked(name, data):
    """Each member's bytes, or why it has none."""
    unpacker, spool = unpacker_of(name, data)
    return {one.path: str(one.problem) if one.problem else spool.read(one.size) for one in unpacker.members}


def test_an_archive_gives_its_documents_and_counts_what_it_leaves():
    files = {"hr/leave.md": "Leave", "hr\\pay.txt": "Pay", "../../up.txt": "Up", "hr/": "", "empty.txt": ""}
    junk = {"__MACOSX/hr/._leave.md": "x", ".git/config.ini": "x", "hr/~$pay.docx": "x"}
    others = {"logo.png": "x", "icon.png": "x", "setup.exe": "x", "rows.jsonl": '{"source": "a", "text": "b"}'}
    data = zipped(files | junk | others)
    assert unpacked("a.zip", data) == {"hr/leave.md": b"Leave", "hr/pay.txt": b"Pay", "up.txt": b"Up"}
    (note,) = unpacker_of("a.zip", data)[0].unread
    assert note.translated() == "Files of these kinds were not read: .png (2), .exe (1), .jsonl (1)."


def test_an_archive_of_pictures_alone_holds_scans():
    assert unpacked("scans.zip", zipped({"1.jpg": "a", "2.JPG": "b"})) == {"1.jpg": b"a", "2.JPG": b"b"}


def test_inner_archives_and_mail_are_unpacked_and_a_damaged_one_fails_alone():
    letter = mail("Rota", attachments=[("rota.csv", b"one"), ("rota.csv", b"two"), ("../x.txt", b"three")])
    found = unpacked("a.zip", zipped({"in.zip": zipped({"a.txt": "A"}), "m.eml": letter, "cut.zip": b"PK\x03\x04"}))
    assert "truncated" in found.pop("cut.zip")
    assert found == {
        "in.zip/a.txt": b"A",
        "m.eml": letter,
        "m.eml/rota.csv": b"one",
        "m.eml/rota (2).csv": b"two",
        "m.eml/.._x.txt": b"three",
    }


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("utf-8", ["员工手册/年假.txt", "Größe.txt"]),
        ("gbk", ["员工手册/年假制度.txt", "员工手册/报销流程.txt"]),
        ("gbk", ["规定.txt"]),
        ("cp932", ["就業規則/休暇について.txt"]),
        ("cp850", ["Übersicht der Gehälter.txt", "Größe und Maße.txt"]),
        ("cp866", ["Правила отпуска.txt"]),
    ],
)
def test_names_are_read_in_the_encoding_that_the_system_wrote(encoding, names):
    stand_ins = {chr(ord("Q") + at) * len(name.encode(encoding)): name for at, name in enumerate(names)}
    data = zipped(dict.fromkeys(stand_ins, "text"))
    for stand_in, name in stand_ins.items():
        data = data.replace(stand_in.encode(), name.encode(encoding))
    assert list(unpacked("a.zip", data)) == names


def test_exports_keep_the_names_that_their_authors_gave():
    page = '<a href="attachments/77/901.pdf">Q&amp;A 2024.pdf</a> <a href="attachments/77/902">Rota.csv</a>'
    export = {"HR/Leave_77.html": page, "HR/attachments/77/901.pdf": "x", "HR/attachments/77/902": "x"}
    members = unpacker_of("a.zip", zipped(export))[0].members
    assert [member.filename for member in members] == ["Leave_77.html", "Q&A 2024.pdf", "Rota.csv"]
    tables = {f"Tasks {NOTION_ID}.csv": "some", f"Tasks {NOTION_ID}_all.csv": "all"}
    assert list(unpacked("a.zip", zipped(tables)).values()) == [b"all"]


def test_a_mailbox_gives_its_messages_without_those_that_were_thrown_away():
    kept = mail("Re: a/b", "Hello.\n\nFrom Monday at 10:00 we close.\n", attachments=[("a.txt", b"A")])
    thrown = [mail("Junk", headers={"X-Gmail-Labels": "Spam"}), mail("Gone", headers={"X-Mozilla-Status": "0009"})]
    found = unpacked("a.mbox", mailbox([kept, *thrown, mail("Last")]))
    found = {re.sub(r" [0-9a-f]{8}\.eml", ".eml", name): data for name, data in found.items()}
    assert list(found) == ["2024-03-05 Re: a_b.eml", "2024-03-05 Re: a_b.eml/a.txt", "2024-03-05 Last.eml"]
    assert b"\nFrom Monday at 10:00 we close." in found["2024-03-05 Re: a_b.eml"]


def test_a_message_keeps_its_name_when_another_of_its_day_and_subject_goes():
    first, second = mail("Plans", "Lunch is at noon."), mail("Plans", "The office will be sold.")
    assert list(unpacked("a.mbox", mailbox([second]))) == list(unpacked("a.mbox", mailbox([first, second])))[1:]


def nested(levels):
    return zipped({"in.zip": nested(levels - 1)} if levels > 1 else {"a.txt": "A"})


def locked():
    data = bytearray(zipped({"a.txt": "A"}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    return bytes(data)


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.zip", nested(limits.MAX_ARCHIVE_DEPTH + 1), "nested deeper"),
        ("a.zip", locked(), "password"),
        ("a.zip", zipped({"a.txt": "A" * 99})[:-30], "truncated"),
        ("a.zip", b"Rar!\x1a\x07", "not really a .zip"),
        ("a.zip", zipped({"setup.exe": "MZ"}), "no file of a kind"),
        ("a.mbox", b"Dear diary", "not a mailbox"),
    ],
    ids=["nested", "locked", "cut", "rar", "useless", "diary"],
)
def test_a_refusal_names_its_cause(name, data, cause):
    with pytest.raises(Problem, match=cause):
        unpacked(name, data)


def test_the_limits_count_inner_archives_together(monkeypatch):
    inner = zipped({"a.txt": "A" * 2000, "b.txt": "B" * 2000})
    data = zipped({"1.zip": inner, "2.zip": inner})
    assert len(unpacked("a.zip", data)) == 4 and len(unpacked("a.zip", nested(limits.MAX_ARCHIVE_DEPTH))) == 1
    for limit, value, cause in (("MAX_MEMBERS", 5, "more than the limit"), ("MAX_UNPACKED_BYTES", 7000, "unpacks")):
        with monkeypatch.context() as patched, pytest.raises(Problem, match=cause):
            patched.setattr(limits, limit, value)
            unpacked("a.zip", data)


def test_a_file_packed_by_another_method_fails_alone():
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr("a.txt", "A", zipfile.ZIP_BZIP2)
        archive.writestr("b.txt", "B")
    found = unpacked("a.zip", stream.getvalue())
    assert "Deflate" in found["a.txt"] and found["b.txt"] == b"B"


def test_a_damaged_archive_gives_a_problem_or_files_that_are_whole():
    files = {f"{number}.txt": f"Text {number}. ".encode() * 20 for number in range(4)}
    chance = random.Random(0)
    for _ in range(300):
        data = bytearray(zipped(files))
        data[chance.randrange(len(data))] = chance.randrange(256)
        try:
            found = unpacked("a.zip", bytes(data))
        except Problem:
            continue
        assert all(isinstance(content, str) or content in files.values() for content in found.values())
