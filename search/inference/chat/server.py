"""A connected language model: its settings, and the test of them."""

import functools
from collections.abc import Generator
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from search.core.answer import Restart
from search.inference.chat.address import Address
from search.inference.chat.client import Client, Connection
from search.inference.chat.failures import UnknownModel, WrongAddress, without_key
from search.inference.chat.model import Event, Prompt
from search.messages import Problem
from search.messages import gettext_noop as _

LISTED_MODELS = 12


@dataclass(frozen=True)
class Server(Connection):
    """A `ChatModel` on an OpenAI-compatible server. It connects, and its settings are checked, on first use."""

    @property
    def context_tokens(self) -> int:
        return self.context or connect(self).context_tokens()

    def stream(self, prompt: Prompt) -> Generator[Event, None, None]:
        return connect(self).stream(prompt)

    def complete(self, prompt: Prompt) -> str:
        parts: list[str] = []
        for event in self.stream(prompt):
            if isinstance(event, Restart):
                parts.clear()
            elif isinstance(event, str):
                parts.append(event)
        return "".join(parts).strip()


@functools.lru_cache(maxsize=16)
def connect(server: Server) -> Client:
    """The server's client, with its connections and what it has learned."""
    return Client(server)


def check(server: Server) -> str:
    """The model's reply to a tiny request, or a `Problem` that says what to change."""
    if not server.model.strip():
        raise Problem(_("Enter the name of a language model."))
    prompt = Prompt("Follow the instruction exactly.", "Reply with the word OK.", max_tokens=16)
    try:
        return without_key(server.complete(prompt), server.api_key.strip())
    except (UnknownModel, WrongAddress) as problem:
        names = connect(server).list_models()
        if names and server.model not in names:
            raise UnknownModel(
                _("The server has no language model called “%(model)s”. It lists: %(names)s."),
                model=server.model,
                names=", ".join(names[:LISTED_MODELS]) + (", …" if len(names) > LISTED_MODELS else ""),
            ) from None
        address = Address.parse(server.base_url)
        likely = f"{address.root}/v1"
        is_new = isinstance(problem, WrongAddress) and likely != address.url
        if is_new and connect(replace(server, base_url=likely)).list_models():
            parts = urlsplit(likely)
            shown = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
            raise Problem(_("The server's address must end in /v1. Use %(url)s."), url=shown) from None
        raise
