"""One document and one presentation, each saved in several formats."""

import contextlib
import random
from pathlib import Path

import pytest

from search.messages import Problem
from search.parsers import limits
from search.parsers.formats import parse
from tests.search.parsers.builders import make_pdf, make_xlsx, read, texts
from tests.search.parsers.compound_files import compound_file
from tests.search.parsers.office_builders import unread
from tests.search.parsers.sample_sources import briefing, handbook

DOCUMENTS = ["handbook.doc", "handbook.rtf", "handbook.odt"]
DECKS = ["briefing.ppt", "briefing.odp"]
ORIGINALS = {"handbook.docx": handbook, "briefing.pptx": briefing}


def sample(name):
    return ORIGINALS[name]() if name in ORIGINALS else (Path(__file__).parent / "samples" / name).read_bytes()


@pytest.mark.parametrize("name", ["handbook.docx", *DOCUMENTS])
def test_a_document_reads_the_same_in_every_format(name):
    parsed = parse(name, sample(name))
    assert parsed.title == "Ferry handbook"
    assert [block.level for block in parsed.blocks if block.kind == "heading"] == [1, 1, 1, 5]
    assert unread(name, sample(name)) == ["Paragraphs whose struck-out text was left out: 1."]
    assert read(name, sample(name)) == [
        ("text", "Valid from March"),
        ("heading", "Ferry handbook"),
        ("heading", "Figures"),
        ("text", "Up to 10⁶ cells in ¾ litre of H₂O."),
        ("text", "The deck has 90 m²."),
        ("text", "The mesh is 40 μm, ± 2."),
        ("text", "Pay within 60 days."),
        ("text", "Board twenty minutes early."),
        ("text", "Dogs ride free."),
        ("text", "Cats ride free."),
        ("text", "Zażółć, Привет, 渡轮 and 🚢."),
        ("text", "See the timetable."),
        ("text", "Mind the gap."),
        ("text", "Bicycles cost extra.[1]"),
        ("heading", "Terms"),
        ("item", "1. Tickets"),
        ("item", "1.1 Refunds"),
        ("item", "(a) by card"),
        ("item", "(b) in cash"),
        ("text", "Ask the purser."),
        ("item", "2. Luggage"),
        ("item", "2.1 Weight"),
        ("item", "One bag"),
        ("item", "Annex IV Routes"),
        ("heading", "Fares"),
        ("row", "Route: Oslo; Ticket: Adult; Price: 120"),
        ("row", "Route: Oslo; Ticket: Child; Price: 60"),
        ("row", "Route: Bergen; Ticket: Closed until May"),
        ("text", "Prices include tax."),
        ("text", "[1] Tandems count as two."),
    ]


@pytest.mark.parametrize("name", ["briefing.pptx", *DECKS])
def test_a_presentation_reads_the_same_in_every_format(name):
    parsed = parse(name, sample(name))
    assert (parsed.title, str(parsed.date)) == ("Crew briefing", "2013-01-27")
    assert unread(name, sample(name)) == ["Shapes outside their slide that were left out: 1."]
    assert [(block.page, block.kind, block.text) for block in parsed.blocks] == [
        (1, "heading", "Safety"),
        (1, "item", "Count the vests"),
        (1, "item", "Twice a day"),
        (1, "item", "Check the 救生艇"),
        (1, "text", "Show a vest."),
        (3, "heading", "Leaving port"),
        (3, "item", "1. Close the ramp"),
        (3, "item", "2. Cast off"),
        (4, "heading", "Figures"),
        (4, "text", "Up to 10⁶ cells."),
        (4, "text", "On the right."),
        (4, "row", "Route: Oslo; Ticket: Adult; Price: 120"),
        (4, "row", "Route: Oslo; Ticket: Child; Price: 60"),
    ]


@pytest.mark.parametrize(
    ("name", "real"),
    [
        *((name, real) for name in DOCUMENTS for real in ["handbook.docx", *DOCUMENTS] if name != real),
        ("briefing.ppt", "briefing.pptx"),
        ("briefing.ppt", "briefing.odp"),
        ("briefing.odp", "briefing.pptx"),
    ],
)
def test_a_file_under_another_formats_name_is_read_as_what_it_is(name, real):
    assert read(name, sample(real)) == read(real, sample(real))


@pytest.mark.parametrize(
    "page",
    [
        "<html><body><p>Tea costs 3 €.</p></body></html>",
        "MIME-Version: 1.0\nContent-Type: multipart/related; boundary=b\n\n--b\n"
        "Content-Type: text/html; charset=utf-8\n"
        "Content-Transfer-Encoding: quoted-printable\n\n<p>Tea costs 3 =E2=82=AC.</p>\n--b--\n",
    ],
    ids=["html", "mhtml"],
)
def test_a_web_page_that_was_exported_as_a_word_file_is_read(page):
    assert texts("a.doc", page) == ["Tea costs 3 €."]


@pytest.mark.parametrize("name", DOCUMENTS + DECKS)
@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"Hello", "damaged"),
        (make_pdf("Hello"), r"\.pdf"),
        (make_xlsx([["Hello"]]), r"\.xlsx"),
        (compound_file({"Workbook": b"cells"}), r"\.xls\b"),
        (compound_file({"EncryptedPackage": b"noise"}), "encrypted"),
        (b'<?xml version="1.0"?><w:wordDocument/>', "Word's XML format"),
    ],
    ids=["text", "pdf", "xlsx", "xls", "encrypted", "xml"],
)
def test_a_file_that_cannot_be_read_says_why(name, data, cause):
    with pytest.raises(Problem, match=cause):
        parse(name, data)


@pytest.mark.parametrize("name", DOCUMENTS + DECKS)
def test_a_file_that_is_cut_short_is_refused(name):
    data = sample(name)
    for length in range(8, len(data) - 512, 397):
        with pytest.raises(Problem, match="truncated"):
            parse(name, data[:length])


@pytest.mark.parametrize("name", DOCUMENTS + DECKS)
def test_a_damaged_file_is_read_or_refused_in_plain_words(name):
    chance = random.Random(0)
    for _attempt in range(40):
        data = bytearray(sample(name))
        for _byte in range(20):
            data[chance.randrange(len(data))] = chance.choice([0, 255, chance.randrange(256)])
        with contextlib.suppress(Problem):
            assert "".join(texts(name, bytes(data))).encode()


@pytest.mark.parametrize("name", DOCUMENTS + DECKS)
def test_a_file_with_too_much_text_is_refused(name, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TEXT_CHARS", 100)
    with pytest.raises(Problem, match="characters of text"):
        parse(name, sample(name))
