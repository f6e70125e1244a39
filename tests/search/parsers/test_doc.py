"""What Word writes and LibreOffice does not, in files that are built byte by byte."""

import struct
from itertools import accumulate

import pytest

from search.messages import Problem
from search.parsers.formats import parse
from tests.search.parsers.builders import texts
from tests.search.parsers.compound_files import compound_file
from tests.search.parsers.office_builders import unread

TEXT_START = 1024
SECTIONS, PIECES, LISTS, LIST_USES = 6, 33, 73, 74
RAISED, HIDDEN, STRUCK, DELETED = b"\x48\x2a\x01", b"\x3c\x08\x01", b"\x37\x08\x01", b"\x00\x08\x01"
NUMBERED = b"\x0b\x46\x01\x00"


def word_file(*pieces, version=0xC1, flags=0, section_ends=()):
    """A piece is text, or text with its modifiers. They are stored backwards, and after text that was deleted."""
    pieces = [(piece, b"") if isinstance(piece, str) else piece for piece in pieces]
    stored, places, lengths = b"Deleted long ago.\r", [], []
    for text, _modifiers in reversed(pieces):
        offset, is_narrow = TEXT_START + len(stored), text == text.encode("cp1252", "replace").decode("cp1252")
        places.insert(0, 0x40000000 + 2 * offset if is_narrow else offset)
        lengths.insert(0, len(text.encode("utf-16-le")) // 2)
        stored += text.encode("cp1252" if is_narrow else "utf-16-le")
    entries = b"".join(struct.pack("<2xIH", place, 2 * index + 1) for index, place in enumerate(places))
    piece_table = positions(accumulate(lengths)) + entries
    formats = b"".join(struct.pack("<BH", 1, len(modifiers)) + modifiers for _text, modifiers in pieces)
    level = struct.pack("<i24xH", 1, 2) + "\0.".encode("utf-16-le")
    parts = {
        SECTIONS: positions([*section_ends, sum(lengths)]) + b"\xff" * 12 * (len(section_ends) + 1),
        PIECES: formats + struct.pack("<BI", 2, len(piece_table)) + piece_table,
        LISTS: struct.pack("<HI22xBx", 1, 7, 1) + level,
        LIST_USES: struct.pack("<II16x", 1, 7),
    }
    head, table = bytearray(TEXT_START), b""
    struct.pack_into("<HH6xH64xI", head, 0, 0xA5EC, version, flags, sum(lengths))
    for number, content in parts.items():
        struct.pack_into("<II", head, 154 + 8 * number, len(table), len(content))
        table += content
    return compound_file({"WordDocument": bytes(head) + stored, "0Table": table})


def positions(ends):
    return b"".join(struct.pack("<I", position) for position in (0, *ends))


def test_pieces_are_read_in_the_order_of_the_text_and_not_of_the_file():
    assert texts("a.doc", word_file("“Tea” is 3 €, ", "茶 🚢", ".\rNext.\r")) == ["“Tea” is 3 €, 茶 🚢.", "Next."]


def test_a_fast_saves_formatting_counts():
    data = word_file("10", ("6", RAISED), (" or so", HIDDEN), " in ", ("30", STRUCK), ("45", DELETED), "60 days\r")
    assert texts("a.doc", data) == ["10⁶ in 60 days"]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("See \x13 REF a \x14clause 4\x15.", "See clause 4."),
        ('\x13 IF \x13 MERGEFIELD x \x141\x15 = 1 "Yes" "No" \x14Yes\x15', "Yes"),
        ('Tea\x13 XE "Drinks" \x15', "Tea"),
        ('40 \x13 SYMBOL 109 \\f "Symbol" \x15m', "40 μm"),
        ("\x13 EQ \\f(x+1,2) \x15", "(x+1)/2"),
        ("2\x13 EQ \\f(3,4) \x15 or \x13 EQ 2\\f(1,2) \x155", "2 3/4 or 2 1/2 5"),
        ("2\x13 EQ \\r(3,8) \x155 and 10\x13 EQ \\s\\up4(6) \x15", "2 ³√8 5 and 10⁶"),
        ("re\x1fuse non\x1estop\x0bnow", "reuse non-stop\nnow"),
    ],
)
def test_fields_and_special_characters_read_as_they_show(text, shown):
    assert texts("a.doc", word_file(f"{text}\r")) == [shown]


def test_an_embedded_object_is_marked_in_its_sentence_and_listed():
    data = word_file("Add 2\x13 EMBED Equation.3 \x14\x01\x15 cups.\r")
    assert texts("a.doc", data) == ["Add 2[…] cups."]
    assert unread("a.doc", data) == ["Embedded objects that were not read: 1."]


def test_a_page_break_in_a_clause_takes_no_number():
    data = word_file(("One\x0c\rTwo 5\x0c6\r\x0cThree\r", NUMBERED))
    assert texts("a.doc", data) == ["1. One", "2. Two 5\n6", "3. Three"]


def test_a_section_break_ends_its_paragraph():
    assert texts("a.doc", word_file(("One\x0cTwo\r", NUMBERED), section_ends=[4])) == ["1. One", "2. Two"]


def test_a_deleted_clause_takes_no_number():
    data = word_file(("One\r", NUMBERED), ("Gone\r", NUMBERED + DELETED), ("Two\r", NUMBERED))
    assert texts("a.doc", data) == ["1. One", "2. Two"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (word_file("Tea\r", flags=0x100), "encrypted"),
        (word_file("Tea\r", version=0x68), "Word 95"),
        (b"\xdb\xa5\x2d\x00", "Word 95"),
        (word_file("Tea\r", flags=0x200), "damaged"),
        (word_file("\x13" * 300 + "\r"), "nested deeper"),
        (compound_file({"PowerPoint Document": b"slides"}), r"really a \.ppt"),
    ],
    ids=["encrypted", "word 95", "word 2", "no table", "fields", "slides"],
)
def test_a_file_that_cannot_be_read_says_why(data, cause):
    with pytest.raises(Problem, match=cause):
        parse("a.doc", data)
