"""A file in a container, before it is read."""

from collections.abc import Callable
from dataclasses import dataclass

from search.text.strings import squeeze


@dataclass(frozen=True, eq=False)
class Entry:
    path: str
    filename: str
    size: int
    read: Callable[[], bytes]

    @classmethod
    def from_bytes(cls, name: str, data: bytes) -> "Entry":
        """A subject or an attachment's name is not a path, whatever it holds."""
        name = squeeze(name).replace("/", "_").replace("\\", "_")
        return cls(name, name, len(data), lambda: data)
