"""What an answerer yields."""

from dataclasses import dataclass
from typing import Literal

from search.core.blocks import Kind
from search.core.evidence import Citation
from search.messages import Message
from search.messages import gettext_noop as _

Origin = Literal["source", "model", "user"]
Confidence = Literal["high", "low"]

UNSUPPORTED = Message(_("No passage was found to support the sentences that have no citation."))


@dataclass(frozen=True)
class Sentence:
    """One sentence of an answer. It has no citation marks."""

    text: str
    origin: Origin
    citations: tuple[Citation, ...] = ()
    gap: str = " "  # what stands between the previous sentence and this one: white space, or a list's dash
    id: str = ""  # given by the run, and never changed
    edit: str = ""  # the id of the edit that wrote it, if it is a user's
    unsupported: bool = False  # it states something that no passage was found to bear out
    kind: Kind = "text"  # of the block that it quotes
    excerpt: int = 0  # the number of the excerpt that it is part of, from 1. The lead, and a model's text, have none
    key: bool = False  # it is the likeliest to hold the answer. One that leads the answer may recur in an excerpt
    whole_answer: bool = False  # it is a person's written answer
    cut_before: bool = False  # its code, list item or definition starts earlier in the document
    cut_after: bool = False  # or goes on there

    @property
    def is_markdown(self) -> bool:
        """Any other is plain text."""
        return self.origin == "model" or self.whole_answer

    @property
    def is_rewritten(self) -> bool:
        """It is a person's wording, among sentences that are not."""
        return self.origin == "user" and not self.whole_answer


@dataclass(frozen=True)
class RowCount:
    """Of an answer that lists a table's rows."""

    matching: int
    shown: int
    skipped: int = 0  # those before the first shown, which earlier answers gave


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


@dataclass(frozen=True, kw_only=True)
class Fallback(Message):
    """One notice of a model's failure and of what was done instead."""

    cause: Message

    def __str__(self) -> str:
        return f"{self.cause} {super().__str__()}"

    def translated(self) -> str:
        cause = self.cause.translated()
        return cause + ("" if cause.endswith("。") else " ") + super().translated()
