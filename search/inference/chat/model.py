"""The chat-model protocol: all that planners, multi-hop, answerers and judges know of a language model."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass
from typing import Protocol

from search.core.answer import Restart


@dataclass(frozen=True)
class Prompt:
    system: str
    user: str
    max_tokens: int
    logprobs: bool = False  # ask for each token's probability
    schema: Mapping[str, object] | None = None  # the JSON Schema of the reply, to which some servers can hold it
    optional: bool = False  # the search can do without the reply, and so waits less long for it


@dataclass(frozen=True)
class Token:
    text: str
    probability: float


@dataclass(frozen=True)
class TokenLimit:
    """The reply ends here because the model ran out of tokens."""


Event = str | Restart | TokenLimit | Token


class ChatModel(Protocol):
    """Every failure is raised as a `Problem`, and a prompt that is too long as `ContextExceeded`."""

    @property
    def model(self) -> str:
        """The model's name."""

    @property
    def context_tokens(self) -> int: ...

    def stream(self, prompt: Prompt) -> Generator[Event, None, None]:
        """The reply without its reasoning, and never blank. A `Restart` withdraws what came before it."""

    def complete(self, prompt: Prompt) -> str:
        """The whole reply's text."""
