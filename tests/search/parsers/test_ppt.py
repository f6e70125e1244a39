"""What PowerPoint writes and LibreOffice does not, in files that are built record by record."""

import struct

import pytest

from search.messages import Problem
from search.parsers.formats import parse
from tests.search.parsers.builders import read, texts
from tests.search.parsers.compound_files import compound_file
from tests.search.parsers.office_builders import unread

TITLE, BODY, OTHER = 0, 1, 4


def record(record_type, *content, instance=0):
    body = b"".join(content)
    return struct.pack("<HHI", instance << 4, record_type, len(body)) + body


def text(characters, kind=OTHER, style=b""):
    stored = record(4008, characters.encode()) if characters.isascii() else record(4000, characters.encode("utf-16-le"))
    return record(3999, struct.pack("<I", kind)) + stored + record(4001, style)


def outline_text(index):
    return record(3998, struct.pack("<I", index))


def shape(content, top=0, more=b""):
    return record(0xF004, more, record(0xF010, struct.pack("<4h", top, 0, 900, top + 90)), record(0xF00D, content))


def group(*shapes):
    return record(0xF003, record(0xF004), *shapes)


def slide(*shapes):
    return record(1006, record(1036, record(0xF002, group(*shapes))))


def presentation(*saves, shown=(2,), outline=b"", token=0xE391C05F, streams=()):
    """Each save appends slides, by their identifiers. `outline` holds the texts of the last slide's placeholders."""
    entries = (record(1011, struct.pack("<I8xI4x", identity, 256 + identity)) for identity in shown)
    document = record(1000, record(1001, struct.pack("<II", 5760, 4320)), record(4080, *entries, outline))
    stream, last_save = b"", 0
    for records in ({1: document} | saves[0], *saves[1:]):
        directory = b""
        for identity, content in records.items():
            directory += struct.pack("<II", 1 << 20 | identity, len(stream))
            stream += content
        edit = record(4085, struct.pack("<8xIII8x", last_save, len(stream), 1))
        stream += record(6002, directory)
        last_save = len(stream)
        stream += edit
    user = record(4086, struct.pack("<III", 20, token, last_save))
    return compound_file({"PowerPoint Document": stream, "Current User": user, **dict(streams)})


def one_slide(*shapes, **options):
    return presentation({2: slide(*shapes)}, **options)


def test_only_the_last_save_of_the_listed_slides_is_read():
    first = {identity: slide(shape(text(words))) for identity, words in [(2, "Old"), (3, "Deleted"), (4, "Moved up")]}
    data = presentation(first, {2: slide(shape(text("New")))}, shown=[4, 2])
    assert [(block.page, block.text) for block in parse("a.ppt", data).blocks] == [(1, "Moved up"), (2, "New")]


def test_placeholders_take_their_text_from_the_outline():
    outline = text("Menu\vof today", TITLE) + text("Tea\r茶 🚢", BODY)
    data = one_slide(shape(outline_text(1)), shape(outline_text(0), top=500), outline=outline)
    assert read("a.ppt", data) == [("heading", "Menu of today"), ("item", "Tea"), ("item", "茶 🚢")]


def test_raised_and_lowered_text_keeps_its_value():
    spans = b"".join(
        struct.pack("<IIh", length, 0x80000, shift) for length, shift in [(2, 0), (1, 30), (3, 0), (2, -25)]
    )
    data = one_slide(shape(text("106 CO2", style=struct.pack("<IHI", 8, 0, 0) + spans)))
    assert texts("a.ppt", data) == ["10⁶ CO₂"]


def test_a_slides_number_stands_in_place_of_its_asterisk():
    assert texts("a.ppt", one_slide(shape(text("Step * of 2*3") + record(4056, struct.pack("<I", 5))))) == [
        "Step 1 of 2*3"
    ]


def test_a_hidden_shape_stays_out_and_an_embedded_object_is_listed():
    hidden = shape(text("Secret"), more=record(0xF00B, struct.pack("<HI", 0x3BF, 0x20002), instance=1))
    chart = shape(b"", more=record(0xF011, record(3009, struct.pack("<I", 1))))
    data = one_slide(hidden, chart, group(shape(text("Second"), top=500), shape(text("First"))))
    assert texts("a.ppt", data) == ["First", "Second"]
    assert unread("a.ppt", data) == ["Embedded objects that were not read: 1."]


def nested(depth):
    return group(nested(depth - 1)) if depth else shape(text("Deep"))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (one_slide(token=0xF3D1C4DF), "encrypted"),
        (one_slide(streams={"Header": b"old"}), "PowerPoint 95"),
        (one_slide(shape(text("Tea")), shown=[2, 3]), "damaged"),
        (one_slide(nested(300)), "nested deeper"),
        (one_slide(), "no text"),
        (compound_file({"WordDocument": b"words"}), r"really a \.doc"),
    ],
    ids=["encrypted", "powerpoint 95", "lost slide", "groups", "blank", "document"],
)
def test_a_file_that_cannot_be_read_says_why(data, cause):
    with pytest.raises(Problem, match=cause):
        parse("a.ppt", data)
