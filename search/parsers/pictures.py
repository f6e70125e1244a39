"""The pictures inside a document, read by text recognition."""

import hashlib
from dataclasses import replace

from search.core.blocks import Block
from search.messages import Message, Problem
from search.messages import gettext_noop as _
from search.parsers import limits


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
        if self._read >= limits.MAX_SCANS:
            self._failed += 1
            return []
        self._read += 1
        try:
            blocks = image.parse(data).blocks
        except (Problem, OSError, ValueError):
            self._failed += 1
            return []
        return [replace(block, page=page, level=0, kind="text" if block.level else block.kind) for block in blocks]

    @property
    def unread(self) -> tuple[Message, ...]:
        return (Message(_("Pictures that were not read: %(count)s."), {"count": self._failed}),) if self._failed else ()
