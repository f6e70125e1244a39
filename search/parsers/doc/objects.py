"""What a .doc file keeps outside its text: shapes, pictures and the values of form fields."""

from search.parsers.doc.binary import Part, WordFile, counted_text, number, spans
from search.parsers.richtext.fields import CHECK_BOXES, NOT_CHOSEN
from search.parsers.richtext.officeart import GROUP, Record, Shape, picture_data, record_at

_ANCHOR_BYTES = 26
_NAMED_PICTURE = 0x66
_CHECK_BOX, _DROP_DOWN = 1, 2


def anchored_shapes(file: WordFile) -> tuple[Record, dict[int, Shape]]:
    """The drawing group, and the shapes by the position that each is anchored to."""
    drawings = file.part(Part.DRAWINGS)
    group = record_at(drawings, 0)
    shapes: dict[int, Shape] = {}
    at = group.size
    while (drawing := record_at(drawings, at + 1)).type:  # a byte before each says whether it is the body's
        shapes |= {shape.id: shape for shape in Shape(drawing.find(GROUP)).members()}
        at += 1 + drawing.size
    return group, {
        file.story_starts[story] + position: shapes.pop(identity)
        for part, story in ((Part.ANCHORS, "body"), (Part.MARGIN_ANCHORS, "margins"))
        for position, _next, anchor in spans(file.part(part), _ANCHOR_BYTES)
        if (identity := number(anchor, size=4)) in shapes
    }


def inline_picture(data: bytes, place: int) -> tuple[Shape, bytes]:
    """After a header come the picture's name if it has one, its shape, and the picture itself."""
    at, end = place + number(data, place + 4), place + number(data, place, 4)
    if number(data, place + 6) == _NAMED_PICTURE:
        at += 1 + number(data, at, 1)
    content = memoryview(data)[at:end]
    shape = record_at(content, 0)
    return Shape(shape), picture_data(record_at(content, shape.size))


def form_value(data: bytes, place: int) -> str:
    """What a check box or a drop-down list shows (FFData)."""
    at = place + number(data, place + 4)
    kind, chosen = number(data, at + 4) & 3, number(data, at + 4) >> 2 & 0x1F
    _name, at = counted_text(data, at + 10)
    if chosen == NOT_CHOSEN:
        chosen = number(data, at + 2)
    if kind == _CHECK_BOX:
        return CHECK_BOXES[bool(chosen)]
    at += 4
    for _setting in ("format", "help", "status", "entry macro", "exit macro"):
        at = counted_text(data, at)[1] + 2
    if kind != _DROP_DOWN or chosen >= min(number(data, at + 2), NOT_CHOSEN):
        return ""
    at += 6
    for _earlier in range(chosen):
        at = counted_text(data, at)[1]
    return counted_text(data, at)[0]
