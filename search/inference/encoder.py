"""The encoder protocol: texts to unit vectors, from a model in this process or on an embedding server."""

from collections.abc import Sequence
from typing import Protocol

from search.core.vectors import Floats
from search.messages import Message, Problem


class Unavailable(Problem):
    """The server embeds nothing just now. No document or question is at fault, so work waits or does without."""


class Encoder(Protocol):
    """Only a remote encoder raises `Unavailable`."""

    name: str
    multilingual: bool
    error: Message | None  # why it gave no vector

    @property
    def dimensions(self) -> int: ...

    @property
    def room(self) -> int:
        """How many of a passage's tokens the model reads."""

    def count(self, texts: Sequence[str]) -> list[int]:
        """Each text's length in tokens."""

    def reads(self, question: str) -> bool:
        """Whether dense retrieval can serve the question: the model knows its language, and is up."""

    def queries(self, texts: Sequence[str]) -> Floats: ...

    def passages(self, texts: Sequence[str]) -> Floats: ...
