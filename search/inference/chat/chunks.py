"""The deltas of a chat completion, whether it comes as server-sent events or as one JSON object."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from search.inference.chat.failures import CutShort, ServerError, WrongAddress
from search.inference.chat.model import Token

_UNSTORABLE = re.compile("[\x00\r\ud800-\udfff]")


@dataclass(frozen=True)
class Delta:
    text: str
    finish: str = ""  # the finish reason, on the last one
    tokens: tuple[Token, ...] = ()  # if their probabilities were asked for and given
    refusal: str = ""  # why the model will not answer


def read_deltas(response: Any, sdk: Any) -> Iterator[Delta]:
    """The content of an `Endpoint`'s response, without its reasoning fields. The last delta has a finish reason.

    Servers mislabel their replies and ignore `stream`, so a body is one JSON object if it holds no event.
    """
    import openai

    blocks = response.iter_bytes()
    response.iter_bytes = lambda: _well_framed(blocks)
    try:
        for chunk in openai.Stream(cast_to=object, response=response, client=sdk):
            if delta := _parse_delta(chunk, "delta"):
                yield delta
                if delta.finish:
                    return
    except openai.APIError as error:
        raise (_error_in_body(error.body) if error.body else CutShort()) from None
    except (ValueError, RecursionError):
        raise CutShort from None
    body = response.extensions["body"].decode(errors="replace").strip()
    if not body or body.startswith((":", "data:", "event:")):
        raise CutShort
    try:
        delta = _parse_delta(json.loads(body), "message")
    except (ValueError, RecursionError):
        raise WrongAddress from None
    if delta is None:
        raise WrongAddress
    yield replace(delta, finish=delta.finish or "stop")


def storable(text: str) -> str:
    """The text without what UTF-8 or PostgreSQL cannot hold."""
    return _UNSTORABLE.sub("", text)


def _well_framed(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Each data line as an event. The SDK fails on what servers do send: no blank line, empty events, split UTF-8."""
    rest = b""
    for block in chain(blocks, [b"\n"]):
        *lines, rest = (rest + block).split(b"\n")
        for line in map(bytes.strip, lines):
            if line.startswith(b"data:") and line != b"data:":
                yield line.decode(errors="replace").encode() + b"\n\n"


def _error_in_body(error: object) -> Exception:
    if "unexpected endpoint" in str(error).lower():  # LM Studio's 404, which it sends as a 200
        return WrongAddress()
    return ServerError.from_body(500, error)


def _parse_delta(chunk: Any, field: str) -> Delta | None:
    match chunk:
        case {"error": error} if error:
            raise _error_in_body(error)
        case {"choices": [dict() as choice, *_]}:
            message = choice[field] if isinstance(choice.get(field), dict) else {}
            content, refusal = message.get("content"), message.get("refusal")
            if isinstance(content, list):  # typed parts, of which reasoning is one kind
                content = "".join(
                    str(p.get("text", "")) for p in content if isinstance(p, dict) and p.get("type") == "text"
                )
            text = storable(content) if isinstance(content, str) else ""
            finish = str(choice.get("finish_reason") or "")
            return Delta(text, finish, tuple(_tokens(choice)), refusal if isinstance(refusal, str) else "")
    return None


def _tokens(choice: dict[str, Any]) -> Iterator[Token]:
    match choice:
        case {"logprobs": {"content": list() as entries}}:
            for entry in entries:
                match entry:
                    case {"token": str() as text, "logprob": int() | float() as logprob}:
                        yield Token(storable(text), math.exp(max(-99, min(0, logprob))))
