"""A streaming chat client for one OpenAI-compatible server. Every failure leaves it as a `Problem`."""

import functools
import math
import threading
import time
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlsplit

from search.core.answer import Restart
from search.inference.chat.chunks import Delta, read_deltas, storable
from search.inference.chat.dialect import Dialect
from search.inference.chat.failures import CutShort, OutOfTokens, ServerError, UnknownModel, WrongAddress, without_key
from search.inference.chat.model import Event, Prompt, TokenLimit
from search.inference.chat.reasoning import ReasoningFilter
from search.inference.transport import Endpoint, call_until, stream_until
from search.messages import Problem
from search.messages import gettext_noop as _

OPENAI_URL = "https://api.openai.com/v1"
CONNECT_SECONDS = 5
MAX_REPLY_BYTES = 32 << 20
LISTED_MODELS = 12

# The calls under way. Admission does not count searches that wait for a model, so this bounds them.
_bulkheads: dict["Server", threading.Semaphore] = {}


@dataclass(frozen=True)
class Server:
    """A `ChatModel` on an OpenAI-compatible server. It connects, and its settings are checked, on first use."""

    model: str
    base_url: str = ""  # OpenAI's own if empty
    api_key: str = field(default="", repr=False)
    context_tokens: int = 4096
    timeout: float = 60  # seconds for a whole reply, with its retries
    most_calls: int = 64  # under way at once

    def deadline(self, seconds: float = math.inf) -> float:
        return time.monotonic() + min(seconds, self.timeout)

    def stream(self, prompt: Prompt, deadline: float) -> Generator[Event, None, None]:
        return connect(self).stream(prompt, deadline)

    def complete(self, prompt: Prompt, deadline: float) -> str:
        parts: list[str] = []
        for event in self.stream(prompt, deadline):
            if isinstance(event, Restart):
                parts.clear()
            elif isinstance(event, str):
                parts.append(event)
        return "".join(parts).strip()


class Client:
    """Safe to share between threads: what it learns about the server is replaced whole, never changed in place."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self._key = server.api_key.strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise Problem(_("The language model's API key holds characters that no key has. Enter it again."))
        self._endpoint = Endpoint(_address(server), self._key, CONNECT_SECONDS, MAX_REPLY_BYTES)
        self._calls = _bulkheads.setdefault(server, threading.Semaphore(server.most_calls))
        self._dialect = Dialect()
        self._starts_in_reasoning = False

    def stream(self, prompt: Prompt, deadline: float) -> Generator[Event, None, None]:
        prompt = replace(prompt, user=storable(prompt.user))
        dialect = self._dialect
        while True:
            reasoning = ReasoningFilter(self._starts_in_reasoning)
            finish, blank, started = "", True, False
            try:
                with closing(self._deltas(dialect.request(prompt), deadline)) as reply:
                    for delta in reply:
                        finish, started = delta.finish, True
                        events = [*reasoning.feed(delta.text), *(reasoning.close(finish != "length") if finish else ())]
                        for event in events:
                            blank = isinstance(event, Restart) or (blank and not event.strip())
                            yield event
                        yield from delta.tokens if prompt.logprobs and not blank else ()
            except ServerError as error:
                if started or (adapted := dialect.adapt_to(error)) is None:
                    raise error.as_problem(self.server.model, self._key) from None
                dialect = adapted
                continue
            if finish == "length" and blank and dialect.limit:
                dialect = replace(dialect, limit="")  # reasoning used up the tokens: leave the limit to the server
                continue
            _require_answer(finish, blank)
            self._dialect, self._starts_in_reasoning = dialect, reasoning.unopened
            if finish == "length":
                yield TokenLimit()
            return

    def list_models(self, deadline: float) -> list[str]:
        """The names that the server lists, or none if it does not say."""
        try:
            listed = call_until(deadline, lambda: self._endpoint.sdk.models.list(**self._endpoint.options(deadline)))
            return sorted(without_key(model.id, self._key) for model in listed.data)
        except Exception:  # the SDK does not validate, so a reply of another shape fails in any way
            return []

    def _deltas(self, request: dict[str, Any], deadline: float) -> Generator[Delta, None, None]:
        if not self._calls.acquire(blocking=False):
            raise Problem(_("The language model is too busy just now."))
        try:
            yield from stream_until(deadline, self._request(request, deadline))
        except TimeoutError:
            raise Problem(
                _("The language model did not finish in time. Try again, or choose a faster model.")
            ) from None
        finally:
            self._calls.release()

    def _request(self, request: dict[str, Any], deadline: float) -> Generator[Delta, None, None]:
        import openai

        sdk, options = self._endpoint.sdk, self._endpoint.options(deadline)
        call = sdk.chat.completions.with_streaming_response.create(model=self.server.model, **request, **options)
        connected = False
        try:
            with call as response:
                connected = True
                yield from read_deltas(response.http_response, sdk)
        except (Problem, ServerError):
            raise
        except openai.APIStatusError as error:
            raise ServerError.from_body(error.status_code, error.body) from None
        except Exception:  # the SDK lets some errors of its HTTP library through
            if connected:
                raise CutShort from None
            raise Problem(
                _("The language model's server cannot be reached. Check its address, and that it is running.")
            ) from None


@functools.lru_cache(maxsize=16)
def connect(server: Server) -> Client:
    """The server's client, with its connections and what it has learned."""
    return Client(server)


def check(server: Server) -> str:
    """The model's reply to a tiny request, or a `Problem` that says what to change."""
    if not server.model.strip():
        raise Problem(_("Enter the name of a language model."))
    deadline = server.deadline()
    prompt = Prompt("Follow the instruction exactly.", "Reply with the word OK.", max_tokens=16)
    try:
        return without_key(server.complete(prompt, deadline), server.api_key.strip())
    except (UnknownModel, WrongAddress) as problem:
        names = connect(server).list_models(deadline)
        if names and server.model not in names:
            raise UnknownModel(
                _("The server has no language model called “%(model)s”. It lists: %(names)s."),
                model=server.model,
                names=", ".join(names[:LISTED_MODELS]) + (", …" if len(names) > LISTED_MODELS else ""),
            ) from None
        address = _address(server)
        if isinstance(problem, WrongAddress) and not address.endswith("/v1"):
            root = address.removesuffix("/chat/completions").removesuffix("/v1")
            if connect(replace(server, base_url=f"{root}/v1")).list_models(deadline):
                parts = urlsplit(f"{root}/v1")
                shown = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
                raise Problem(_("The server's address must end in /v1. Use %(url)s."), url=shown) from None
        raise


def _address(server: Server) -> str:
    address = server.base_url.strip().rstrip("/") or OPENAI_URL
    try:
        parts = urlsplit(address)
        valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        valid = False
    if not valid or " " in address or not address.isprintable():
        raise Problem(_("The language model's address is not a URL. It should look like http://localhost:11434/v1."))
    return address


def _require_answer(finish: str, blank: bool) -> None:
    if finish == "content_filter":
        raise Problem(_("The language model's server withheld the reply under its content filter. Try other words."))
    if finish in ("error", "abort"):
        raise CutShort
    if blank and finish == "length":
        raise OutOfTokens
    if blank:
        raise Problem(_("The language model's reply was empty. Try again, or choose another model."))
