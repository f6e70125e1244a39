"""Office's binary records, and the shapes and pictures that are stored in them ([MS-ODRAW])."""

import struct
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from search.parsers import limits

DRAWING_GROUP, DRAWING, GROUP, SHAPE = 0xF000, 0xF002, 0xF003, 0xF004
_PICTURE_STORE, _PICTURE_ENTRY, _SHAPE_ID = 0xF001, 0xF007, 0xF00A
_PROPERTY_TABLES = (0xF00B, 0xF122)
_WORD_ART, _PICTURE, _GROUP_FLAGS = 0xC0, 0x104, 0x3BF
_FILL, _FILL_PICTURE, _PICTURE_FILL = 0x180, 0x186, 3
_CROPS = range(0x100, 0x104)
_HIDDEN = 0x20002  # the flag, and the one which says that it counts
_DELETED, _EMBEDDED_OBJECT = 0x8, 0x10
_MAX_CHILDREN = 250_000
_HEADER = struct.Struct("<HHI")
_EMPTY = memoryview(b"")


class Record(NamedTuple):
    type: int = 0
    instance: int = 0
    body: memoryview = _EMPTY

    def children(self, record_type: int | None = None) -> Iterator["Record"]:
        return (child for child in records(self.body) if record_type in (None, child.type))

    def find(self, *path: int) -> "Record":
        """The first descendant by these types, or else an empty record."""
        child = next(self.children(path[0]), Record())
        return child.find(*path[1:]) if path[1:] else child

    def number(self, start: int = 0, size: int = 4) -> int:
        return int.from_bytes(self.body[start : start + size], "little")

    @property
    def size(self) -> int:
        return _HEADER.size + len(self.body)


def records(data: memoryview) -> Iterator[Record]:
    start = count = 0
    while start + _HEADER.size <= len(data):
        if (count := count + 1) > _MAX_CHILDREN:
            raise limits.too_many_elements()
        version, record_type, size = _HEADER.unpack_from(data, start)
        if not record_type:  # padding
            return
        start += _HEADER.size + size
        yield Record(record_type, version >> 4, data[start - size : start])


def record_at(data: bytes | memoryview, start: int) -> Record:
    return next(records(memoryview(data)[start:]), Record())


class Shape:
    """A shape, or a group of them."""

    def __init__(self, container: Record, depth: int = 0) -> None:
        if depth > limits.MAX_DEPTH:
            raise limits.too_deep()
        self._container, self._depth = container, depth
        self.is_group = container.type == GROUP
        self.record = container.find(SHAPE) if self.is_group else container
        identity = self.record.find(_SHAPE_ID)
        self.id, self._flags = identity.number(), identity.number(4)

    def members(self) -> list["Shape"]:
        """Those that are shown. A group's first shape only describes the group."""
        children = [child for child in self._container.children() if child.type in (GROUP, SHAPE)]
        shapes = (Shape(child, self._depth + 1) for child in children[1:] if self.is_group)
        return [shape for shape in shapes if not shape.is_hidden]

    @cached_property
    def _properties(self) -> dict[int, memoryview]:
        properties = {}
        for table in (child for child in self.record.children() if child.type in _PROPERTY_TABLES):
            end = table.instance * 6  # long values follow the table
            for start in range(0, min(end, len(table.body)), 6):
                key, value = table.number(start, 2), table.body[start + 2 : start + 6]
                if key & 0x8000:
                    value = table.body[end : (end := end + table.number(start + 2))]
                properties[key & 0x3FFF] = value
        return properties

    def number(self, key: int) -> int:
        return int.from_bytes(self._properties.get(key, b"")[:4], "little")

    @property
    def is_hidden(self) -> bool:
        return bool(self._flags & _DELETED) or self.number(_GROUP_FLAGS) & _HIDDEN == _HIDDEN

    @property
    def is_embedded_object(self) -> bool:
        return bool(self._flags & _EMBEDDED_OBJECT)

    @property
    def word_art(self) -> str:
        return bytes(self._properties.get(_WORD_ART, b"")).decode("utf-16-le", "replace").rstrip("\0")

    @property
    def picture_number(self) -> int:
        return self.number(_PICTURE) or (self.number(_FILL_PICTURE) if self.number(_FILL) == _PICTURE_FILL else 0)

    @property
    def is_cropped(self) -> bool:
        return any(0 < self.number(side) < 1 << 31 for side in _CROPS)  # a negative margin adds blank space


class PictureStore:
    """A document's pictures. `stream` holds those that are not in the drawing group itself."""

    def __init__(self, drawing_group: Record, stream: bytes) -> None:
        self._entries = dict(enumerate(drawing_group.find(_PICTURE_STORE).children(), 1))
        self._stream = stream

    def take(self, number: int) -> bytes:
        """Each is given out once, since it is read only where it is first shown."""
        return picture_data(self._entries.pop(number), self._stream) if number in self._entries else b""


def picture_data(record: Record, stream: bytes = b"") -> bytes:
    if record.type == _PICTURE_ENTRY:
        inside = record_at(record.body, 36 + record.number(33, 1))
        record = inside if inside.type else record_at(stream, record.number(28))
    return bytes(record.body[33 if record.instance & 1 else 17 :])  # after one or two digests, and a tag
