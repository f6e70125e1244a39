import datetime
import struct

import compressed_rtf
import pytest

from search.messages import Problem
from search.parsers.containers.mailboxes import list_attachments
from search.parsers.formats import parse
from tests.search.parsers.builders import texts
from tests.search.parsers.compound_files import compound_file
from tests.search.parsers.mail_builders import mail, message

HEADERS = "From: Ann Lee <ann@example.org>\nTo: ben@example.org\nDate: 2024-03-05"
TICKS = 133_541_028_000_000_000  # 2024-03-05 09:00 UTC


def attachments(data):
    return {entry.path: entry.read() for entry in list_attachments(data)}


def properties(header, strings, numbers=None):
    table = b"".join(struct.pack("<HH4xQ", 3, tag, value) for tag, value in (numbers or {}).items())
    streams = {
        f"__substg1.0_{tag:04X}{'0102' if isinstance(value, bytes) else '001F'}": (
            value if isinstance(value, bytes) else value.encode("utf-16-le")
        )
        for tag, value in strings.items()
    }
    return {"__properties_version1.0": bytes(header) + table, **streams}


def outlook(subject, body, header=32):
    return properties(header, {0x37: subject, 0xC1A: "Ann Lee", 0x5D01: "ann@example.org", **body}, {0x39: TICKS}) | {
        "__recip_version1.0_#00000000": properties(8, {0x39FE: "ben@example.org"}, {0xC15: 1}),
        "__recip_version1.0_#00000001": properties(8, {0x39FE: "blind@example.org"}, {0xC15: 3}),
    }


def test_a_mail_gives_its_subject_people_date_and_body():
    data = mail("Parking", "Use lot B.", headers={"Bcc": "blind@example.org"})
    parsed = parse("a.eml", data)
    assert (parsed.title, parsed.date, parsed.unread) == ("Parking", datetime.date(2024, 3, 5), ())
    assert texts("a.eml", data) == ["Parking", HEADERS, "Use lot B."]


def test_of_two_forms_of_a_body_the_richer_is_read_without_what_it_hides():
    html = '<div style="display:none">Preview</div><p>Up to 10<sup>6</sup> rows.</p>'
    assert texts("a.eml", mail("Limit", "Up to 106 rows.", html))[2:] == ["Up to 10⁶ rows."]


@pytest.mark.parametrize("transfer", ["base64", "quoted-printable", "8bit"])
@pytest.mark.parametrize("charset", ["utf-8", "gbk", "gb18030"])
def test_a_mail_reads_the_same_in_any_encoding(charset, transfer):
    data = mail("年假通知", "今年的年假是二十五天。", charset=charset, cte=transfer)
    for saved in (data, data.replace(b"\n", b"\r\n"), b"\xef\xbb\xbf" + data):
        assert texts("a.eml", saved) == ["年假通知", HEADERS, "今年的年假是二十五天。"]


def test_a_forwarded_mail_is_an_attachment_with_its_own():
    outer = message("Fwd")
    outer.add_attachment(message("Rota", "Ben works Monday.", attachments=[("rota.csv", b"a,b")]))
    ((name, inner),) = attachments(outer.as_bytes()).items()
    assert name == "Rota.eml" and texts(name, inner)[-1] == "Ben works Monday."
    assert attachments(inner) == {"rota.csv": b"a,b"}


@pytest.mark.parametrize(
    "body",
    [
        {0x1000: "Use lot B."},
        {0x1000: "Plainer.", 0x1013: b"<p>Use lot B.</p>"},
        {0x1009: compressed_rtf.compress(rb"{\rtf1\ansi Use lot B.\par}")},
    ],
    ids=["text", "html", "rtf"],
)
def test_outlooks_file_reads_as_the_same_mail_does(body):
    assert texts("a.msg", compound_file(outlook("Parking", body))) == texts("a.eml", mail("Parking", "Use lot B."))


def test_outlooks_attachments_come_out_whole():
    large = bytes(range(256)) * 40
    inner = {"__substg1.0_3701000D": outlook("年假", {0x1000: "二十五天。"}, header=24)}
    tree = outlook("Fwd", {0x1000: "See these."}) | {
        "__attach_version1.0_#00000000": properties(8, {0x3707: "plan.pdf", 0x3701: large}),
        "__attach_version1.0_#00000001": properties(8, {}) | inner,
    }
    found = attachments(compound_file(tree))
    assert found["plan.pdf"] == large and texts("a.eml", found["年假.eml"]) == ["年假", HEADERS, "二十五天。"]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.eml", b"Dear diary,\n\nnothing.", "not a mail message"),
        ("a.eml", b"Subject: a\nContent-Type: application/pkcs7-mime\n\nMIAG", "password|encrypted"),
        ("a.msg", compound_file({"WordDocument": b"x"}), "not really a .msg"),
    ],
    ids=["diary", "encrypted", "word"],
)
def test_a_refusal_names_its_cause(name, data, cause):
    with pytest.raises(Problem, match=cause):
        parse(name, data)


def test_struck_out_text_is_left_out_and_listed():
    parsed = parse("a.eml", b"Subject: Fees\nContent-Type: text/html\n\n<p>The fee is <s>30</s> 60 euros.</p>")
    assert parsed.blocks[-1].text == "The fee is 60 euros."
    assert [str(note) for note in parsed.unread] == ["Pieces of struck-out text that were left out: 1."]


def test_a_drawing_is_named_among_the_attachments_that_were_not_read():
    parsed = parse("a.eml", mail("Plan", "See this.", attachments=[("plan.dwg", b"AC1032")]))
    assert [str(note) for note in parsed.unread] == ["These attachments were not read: plan.dwg."]
