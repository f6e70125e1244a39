"""A streaming chat client for one OpenAI-compatible server. Every failure leaves it as a `Problem`."""

import functools
import json
import threading
import time
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlsplit

from search.core.answer import Restart
from search.inference.chat.deadline import until
from search.inference.chat.dialect import Dialect, Prompt
from search.inference.chat.failures import CutShort, OutOfTokens, Refusal, UnknownModel, WrongAddress, without_key
from search.inference.chat.reasoning import ReasoningFilter
from search.inference.chat.wire import Delta, Token, deltas, storable
from search.messages import Problem
from search.messages import gettext_noop as _

OPENAI_URL = "https://api.openai.com/v1"
CONNECT_SECONDS = 5
LISTED_MODELS = 12

# The calls under way. Admission does not count searches that wait for a model, so this bounds them.
_bulkheads: dict["Server", threading.Semaphore] = {}


@dataclass(frozen=True)
class Server:
    model: str
    base_url: str = ""  # OpenAI's own if empty
    api_key: str = field(default="", repr=False)
    context_tokens: int = 4096
    timeout: float = 60  # seconds for a whole reply, with its retries
    most_calls: int = 64  # under way at once


@dataclass(frozen=True)
class TokenLimit:
    """The reply ends here because the model ran out of tokens."""


Event = str | Restart | TokenLimit | Token


class Client:
    """Safe to share between threads: what it learns about the server is replaced whole, never changed in place."""

    def __init__(self, server: Server) -> None:
        import openai

        self.server = server
        self._key = server.api_key.strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise Problem(_("The language model's API key holds characters that no key has. Enter it again."))
        self._sdk = openai.OpenAI(
            base_url=_address(server),
            api_key=self._key or "none",
            max_retries=0,
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )
        # The SDK fills default headers from OPENAI_* variables, which may be meant for another server.
        self._headers: dict[str, Any] = {name.title(): openai.omit for name in self._sdk.default_headers} | {
            "Accept": "application/json",
            "Content-Type": "application/json",
            "User-Agent": "Whetstone",
            "Authorization": f"Bearer {self._key}" if self._key else openai.omit,
        }
        self._calls = _bulkheads.setdefault(server, threading.Semaphore(server.most_calls))
        self._dialect = Dialect()
        self._starts_in_reasoning = False

    def stream(self, prompt: Prompt, deadline: float) -> Generator[Event, None, None]:
        """The reply without its reasoning, and never blank. `deadline` is on the clock of `time.monotonic()`."""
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
                        yield from delta.tokens if prompt.odds and not blank else ()
            except Refusal as refusal:
                if started or (adapted := dialect.after(refusal)) is None:
                    raise refusal.problem(self.server.model, self._key) from None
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

    def complete(self, prompt: Prompt, deadline: float) -> str:
        parts: list[str] = []
        for event in self.stream(prompt, deadline):
            if isinstance(event, Restart):
                parts.clear()
            elif isinstance(event, str):
                parts.append(event)
        return "".join(parts).strip()

    def models(self, deadline: float) -> list[str]:
        """The names that the server lists, or none if it does not say."""
        try:
            listed = json.loads(b"".join(until(deadline, self._body(None, deadline))))["data"]
            return sorted(without_key(str(model["id"]), self._key) for model in listed)
        except (Problem, Refusal, TimeoutError, ValueError, LookupError, TypeError):
            return []

    def _deltas(self, request: dict[str, Any], deadline: float) -> Generator[Delta, None, None]:
        if not self._calls.acquire(blocking=False):
            raise Problem(_("The language model is too busy just now."))
        try:
            with closing(until(deadline, self._body(request, deadline))) as body:
                yield from deltas(body)
        except TimeoutError:
            raise Problem(
                _("The language model did not finish in time. Try again, or choose a faster model.")
            ) from None
        finally:
            self._calls.release()

    def _body(self, request: dict[str, Any] | None, deadline: float) -> Generator[bytes, None, None]:
        """The bytes of a chat completion or, with no request, of the list of models."""
        import openai

        # A little past the deadline, so that the socket's time-out only frees the thread that `until` has left.
        seconds = max(0, deadline - time.monotonic()) + 1
        options = {"extra_headers": self._headers, "timeout": openai.Timeout(seconds, connect=CONNECT_SECONDS)}
        api: Any = self._sdk.with_streaming_response
        if request is None:
            call = api.models.list(**options)
        else:
            call = api.chat.completions.create(model=self.server.model, **request, **options)
        connected = False
        try:
            with call as response:
                connected = True
                yield from response.iter_bytes()
        except openai.APIStatusError as error:
            raise Refusal.of(error.status_code, error.body) from None
        except Exception:  # reading a body raises the errors of the SDK's HTTP library, whichever that is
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
    deadline = time.monotonic() + server.timeout
    prompt = Prompt("Follow the instruction exactly.", "Reply with the word OK.", max_tokens=16)
    try:
        return without_key(connect(server).complete(prompt, deadline), server.api_key.strip())
    except (UnknownModel, WrongAddress) as problem:
        names = connect(server).models(deadline)
        if names and server.model not in names:
            raise UnknownModel(
                _("The server has no language model called “%(model)s”. It lists: %(names)s."),
                model=server.model,
                names=", ".join(names[:LISTED_MODELS]) + (", …" if len(names) > LISTED_MODELS else ""),
            ) from None
        address = _address(server)
        if isinstance(problem, WrongAddress) and not address.endswith("/v1"):
            root = address.removesuffix("/chat/completions").removesuffix("/v1")
            if connect(replace(server, base_url=f"{root}/v1")).models(deadline):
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
