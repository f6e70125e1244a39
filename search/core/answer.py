"""What an answerer yields."""

from dataclasses import dataclass
from typing import Literal

from search.core.evidence import Citation, Evidence, Search
from search.core.generation import Reader, Token
from search.messages import Message

Origin = Literal["source", "model", "user"]
Knowledge = Literal["", "known", "some_phrasings", "needed_documents"]


@dataclass(frozen=True)
class Sentence:
    """One sentence of an answer. A model's is Markdown without citation marks; any other is plain text."""

    text: str
    origin: Origin
    citations: tuple[Citation, ...] = ()
    gap: str = " "  # what stands between the previous sentence and this one: white space, or a list's dash
    id: str = ""  # given by the run, and never changed
    edit: str = ""  # the id of the edit that wrote it, if it is a user's
    unsupported: bool = False  # it states something that no passage was found to bear out


@dataclass(frozen=True)
class Probed:
    """What a language model knew without the documents."""

    knowledge: Knowledge
    from_memory: bool = False  # and the answer that follows is that, since the documents have none


@dataclass(frozen=True)
class LookedUp:
    """A search that the answerer made as it wrote, and the passages that it took from it."""

    search: Search
    evidence: tuple[Evidence, ...]


@dataclass(frozen=True)
class Draft:
    """The unfinished, unchecked sentence that a model is writing. It replaces the previous draft."""

    text: str


@dataclass(frozen=True)
class Restart:
    """What the answerer has yielded so far was not the answer, and is dropped."""


@dataclass(frozen=True)
class Prompted:
    """What a language model was sent for the answer."""

    system: str
    user: str


@dataclass(frozen=True)
class Trace:
    """How the local generator came to its words."""

    model: str
    reader: Reader
    text: str
    weights: dict[int, float]  # each passage's share in them
    tokens: tuple[Token, ...] = ()
    used: bool = True  # they are the answer
    adapted: bool = False  # it wrote with a release's adapter


@dataclass(frozen=True, kw_only=True)
class Fallback(Message):
    """One notice of a model's failure and of what was done instead."""

    cause: Message

    def __str__(self) -> str:
        return f"{self.cause} {super().__str__()}"

    def translated(self) -> str:
        cause = self.cause.translated()
        return cause + ("" if cause.endswith("。") else " ") + super().translated()


Output = Sentence | Draft | Restart | Prompted | Probed | LookedUp | Trace | Message
