"""The text in a chat completion's body, whether it comes as server-sent events or as one JSON object."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from search.inference.chat.failures import CutShort, Refusal, WrongAddress

LARGEST_BODY = 32 << 20

_UNSTORABLE = re.compile("[\x00\r\ud800-\udfff]")


@dataclass(frozen=True)
class Token:
    text: str
    chance: float


@dataclass(frozen=True)
class Delta:
    text: str
    finish: str = ""  # the finish reason, on the last one
    tokens: tuple[Token, ...] = ()  # if their probabilities were asked for and given


def deltas(body: Iterable[bytes]) -> Iterator[Delta]:
    """The reply's content, without its reasoning fields. The last delta has a finish reason, or this raises."""
    streamed = False
    other: list[bytes] = []
    for line in _lines(body):
        if not line.startswith(b"data:"):
            other.append(line)
        elif data := line[5:].strip():
            streamed = True
            if (delta := _delta(_parsed(data, CutShort()), "delta")) is not None:
                yield delta
                if delta.finish:
                    return
    if streamed or not any(line.strip() for line in other if not line.startswith(b":")):
        raise CutShort
    if (delta := _delta(_parsed(b"\n".join(other), WrongAddress()), "message")) is None:
        raise WrongAddress
    yield replace(delta, finish=delta.finish or "stop")


def storable(text: str) -> str:
    """The text without what UTF-8 or PostgreSQL cannot hold."""
    return _UNSTORABLE.sub("", text)


def _lines(body: Iterable[bytes]) -> Iterator[bytes]:
    line, size = bytearray(), 0
    for block in body:
        if (size := size + len(block)) > LARGEST_BODY:
            raise CutShort
        *ended, rest = block.split(b"\n")
        for part in ended:
            yield bytes(line + part)
            line.clear()
        line += rest
    yield bytes(line)


def _parsed(data: bytes, otherwise: Exception) -> Any:
    try:
        return json.loads(data.decode(errors="replace"))
    except (ValueError, RecursionError):
        raise otherwise from None


def _delta(event: Any, field: str) -> Delta | None:
    match event:
        case {"error": error} if error:
            if "unexpected endpoint" in str(error).lower():  # LM Studio's 404, which it sends as a 200
                raise WrongAddress
            raise Refusal.of(500, event)
        case {"choices": [dict() as choice, *_]}:
            message = choice.get(field)
            content = message.get("content") if isinstance(message, dict) else None
            if isinstance(content, list):  # typed parts, of which reasoning is one kind
                content = "".join(
                    str(p.get("text", "")) for p in content if isinstance(p, dict) and p.get("type") == "text"
                )
            text = storable(content) if isinstance(content, str) else ""
            return Delta(text, str(choice.get("finish_reason") or ""), tuple(_tokens(choice)))
    return None


def _tokens(choice: dict[str, Any]) -> Iterator[Token]:
    match choice:
        case {"logprobs": {"content": list() as entries}}:
            for entry in entries:
                match entry:
                    case {"token": str() as text, "logprob": int() | float() as logprob}:
                        yield Token(storable(text), math.exp(max(-99, min(0, logprob))))
