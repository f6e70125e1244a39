"""The pictures inside a document, read by text recognition."""

import hashlib
from dataclasses import replace

from search.core.blocks import Block
from search.messages import Message, Problem
from search.parsers import limits
from search.parsers.unread import Omission

MIN_SIDES = (16, 130)  # in pixels, the shorter and the longer, of a picture that is more than an icon


class Pictures:
    """Reads the pictures of one document, and counts those that it cannot read."""

    def __init__(self) -> None:
        self._seen: set[bytes] = set()
        self._read = 0
        self._failed = 0

    def read(self, data: bytes, page: int | None = None) -> list[Block]:
        """The picture's text. An icon has none, and nor has a picture that the document has shown before."""
        from search.parsers import image

        digest = hashlib.sha256(data).digest()
        if digest in self._seen:
            return []
        self._seen.add(digest)
        try:
            picture = image.open_image(data)
            if any(side < least for side, least in zip(sorted(picture.size), MIN_SIDES, strict=True)):
                return []
            if self._read >= limits.MAX_SCANS:
                self._failed += 1
                return []
            self._read += 1
            parsed = image.read_image(picture)
        except (Problem, OSError, ValueError, SyntaxError, EOFError):  # Pillow raises all of these on damaged pictures
            self._failed += 1
            return []
        self._failed += bool(parsed.unread)
        return [replace(b, page=page, level=0, kind="text" if b.level else b.kind) for b in parsed.blocks]

    @property
    def unread(self) -> tuple[Message, ...]:
        return (Message(Omission.PICTURE.value, {"count": self._failed}),) if self._failed else ()
