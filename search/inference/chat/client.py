"""A streaming chat client for one OpenAI-compatible server. Every failure leaves it as a `Problem`."""

import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any

from search import workload
from search.core.answer import Restart
from search.inference.chat import context_size
from search.inference.chat.address import Address
from search.inference.chat.chunks import Delta, read_deltas, storable
from search.inference.chat.dialect import ROOM_TO_REASON, Dialect
from search.inference.chat.failures import CutShort, OutOfTokens, Refusal, ServerError, without_key
from search.inference.chat.model import Event, Prompt, TokenLimit
from search.inference.chat.reasoning import ReasoningFilter
from search.inference.transport import Endpoint, call_within, stream_within
from search.messages import Problem
from search.messages import gettext_noop as _
from search.text.retry_after import retry_after

CONNECT_SECONDS = 5
MAX_REPLY_BYTES = 32 << 20
_PROBE_SECONDS = 2
_CONTEXT_SECONDS = 300  # for which a told context size is believed
_LONGEST_PAUSE = 600  # that a server can ask for

# The calls under way. Admission does not count searches that wait for a model, so this bounds them.
_bulkheads: dict["Connection", threading.Semaphore] = {}


@dataclass(frozen=True)
class Connection:
    model: str
    base_url: str = ""  # OpenAI's own if empty
    api_key: str = field(default="", repr=False)
    context: int | None = None  # in tokens. With none, the server is asked
    timeout: float = 60  # seconds of silence
    plan_timeout: float = 20  # the same, for a prompt that the search can do without
    most_calls: int = 64  # under way at once
    # For a server of our own: its Unix socket, and what starts it. That may raise Problem.
    socket: str = ""
    start: Callable[[], object] = field(default=lambda: None, compare=False, repr=False)


class Client:
    """Safe to share between threads: what it learns about the server is replaced whole, never changed in place."""

    def __init__(self, connection: Connection) -> None:
        self._connection, self._key = connection, connection.api_key.strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise Problem(_("The language model's API key holds characters that no key has. Enter it again."))
        self._address = address = Address.parse(connection.base_url)
        self._endpoint = Endpoint(
            address.url,
            self._key,
            CONNECT_SECONDS,
            MAX_REPLY_BYTES,
            query=dict(address.query),
            key_header="api-key" if address.is_azure else "",
            socket=connection.socket,
        )
        self._calls = _bulkheads.setdefault(connection, threading.Semaphore(connection.most_calls))
        self._dialect = Dialect()
        self._starts_in_reasoning = False
        self._context: int | None = None
        self._context_due, self._early_probes = 0.0, 1
        self._paused_until = 0.0

    def stream(self, prompt: Prompt) -> Generator[Event, None, None]:
        prompt = replace(prompt, user=storable(prompt.user))
        silence = self._connection.plan_timeout if prompt.optional else self._connection.timeout
        patience = time.monotonic() + silence / 2  # for a busy server's pauses
        with workload.waiting():
            self._connection.start()
        dialect = self._dialect
        while True:
            self._wait_out_pause(patience)
            reasoning = ReasoningFilter(self._starts_in_reasoning)
            finish, refusal, blank, started = "", "", True, False
            try:
                with closing(self._deltas(dialect.request(self._connection.model, prompt), silence)) as reply:
                    for delta in reply:
                        finish, refusal, started = delta.finish, refusal + delta.refusal, True
                        events = [*reasoning.feed(delta.text), *(reasoning.close(finish != "length") if finish else ())]
                        for event in events:
                            blank = isinstance(event, Restart) or (blank and not event.strip())
                            yield event
                        yield from delta.tokens if prompt.logprobs and not blank else ()
            except ServerError as error:
                if error.retry_after is not None:
                    self._paused_until = time.monotonic() + min(max(error.retry_after, 1), _LONGEST_PAUSE)
                    continue
                if started or (adapted := dialect.adapt_to(error, prompt)) is None:
                    raise error.as_problem(self._connection.model, self._key) from None
                dialect = adapted
                continue
            if finish == "length" and blank and dialect.limit and not (dialect.room_to_reason or refusal):
                dialect = replace(dialect, room_to_reason=ROOM_TO_REASON)
                continue
            if refusal:
                raise Refusal(without_key(refusal, self._key))
            _require_answer(finish, blank)
            self._dialect, self._starts_in_reasoning = dialect, reasoning.unopened
            if self._context is None and self._early_probes:  # the model is loaded now, so its server may tell
                self._context_due, self._early_probes = 0.0, 0
            if finish == "length":
                yield TokenLimit()
            return

    def context_tokens(self) -> int:
        """What the server last told, if it ever has."""
        if time.monotonic() >= self._context_due:
            self._context_due = time.monotonic() + _CONTEXT_SECONDS
            try:
                told = call_within(
                    _PROBE_SECONDS, lambda: context_size.ask(self._address, self._connection.model, self._fetch)
                )
            except TimeoutError:
                told = None
            self._context = told or self._context
        return self._context or context_size.UNTOLD

    def list_models(self) -> list[str]:
        """The names that the server lists, or none if it does not say."""
        try:
            listed = call_within(CONNECT_SECONDS, lambda: self._fetch(f"{self._address.url}/models", CONNECT_SECONDS))
            return sorted(without_key(entry["id"], self._key) for entry in listed["data"])
        except (TimeoutError, LookupError, TypeError, AttributeError):  # or its reply has another shape
            return []

    def _fetch(self, url: str, seconds: float = _PROBE_SECONDS) -> Any:
        """Its JSON, or None."""
        options = self._endpoint.options(seconds)
        try:
            return self._endpoint.sdk.get(
                url, cast_to=object, options={"headers": options["extra_headers"], "timeout": options["timeout"]}
            )
        except Exception:  # the SDK lets some errors of its HTTP library through
            return None

    def _wait_out_pause(self, patience: float) -> None:
        """A pause that the server has asked for holds for every call."""
        if (seconds := self._paused_until - time.monotonic()) <= 0:
            return
        if self._paused_until > patience:
            raise Problem(
                _("The language model's server is busy or over its rate limit. Try again in %(seconds)s seconds."),
                seconds=max(2, round(seconds)),
            )
        with workload.waiting():
            time.sleep(seconds)

    def _deltas(self, request: dict[str, Any], silence: float) -> Generator[Delta, None, None]:
        if not self._calls.acquire(blocking=False):
            raise Problem(_("The language model is too busy just now."))
        try:
            yield from stream_within(silence, self._request(request, silence))
        except TimeoutError:
            raise Problem(
                _("The language model did not finish in time. Try again, or choose a faster model.")
            ) from None
        finally:
            self._calls.release()

    def _request(self, request: dict[str, Any], silence: float) -> Generator[Delta, None, None]:
        import openai

        sdk, options = self._endpoint.sdk, self._endpoint.options(silence)
        if self._connection.socket:  # a processor takes long over a prompt, and its reports of progress end the silence
            options["extra_body"] = {"return_progress": True}
        call = sdk.chat.completions.with_streaming_response.create(**request, **options)
        connected = False
        try:
            with call as response:
                connected = True
                yield from read_deltas(response.http_response, sdk)
        except (Problem, ServerError):
            raise
        except openai.APIStatusError as error:
            pause = retry_after(error.status_code, error.response.headers)
            raise replace(ServerError.from_body(error.status_code, error.body), retry_after=pause) from None
        except Exception:  # the SDK lets some errors of its HTTP library through
            if connected:
                raise CutShort from None
            raise Problem(
                _("The language model's server cannot be reached. Check its address, and that it is running.")
            ) from None


def _require_answer(finish: str, blank: bool) -> None:
    if finish == "content_filter":
        raise Problem(_("The language model's server withheld the reply under its content filter. Try other words."))
    if finish in ("error", "abort"):
        raise CutShort
    if blank and finish == "length":
        raise OutOfTokens
    if blank:
        raise Problem(_("The language model's reply was empty. Try again, or choose another model."))
