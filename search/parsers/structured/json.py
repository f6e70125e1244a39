"""JSON, also with comments and trailing commas, or with several values in a row. Numbers keep their spelling."""

import json
import re
from typing import Any

from search.core.blocks import Parsed
from search.parsers import faults, limits
from search.parsers.structured.key_paths import Fields, Value, malformed, read_values

_STRING = r'("(?:[^"\\]++|\\.)*+"?)'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*+[]}}])", re.DOTALL)
_SPACE = re.compile(r"\s*")
_WORDS = {True: "true", False: "false", None: "null"}


def parse(text: str) -> Parsed:
    check_elements(text)
    try:
        values = _decode(text)
    except json.JSONDecodeError:
        try:
            values = _decode(_TRAILING_COMMA.sub(r"\1", _COMMENT.sub(_without_comment, text)))
        except json.JSONDecodeError as error:
            raise decoding_problem(error) from None
    if all(value in ([], Fields([])) for value in values):
        raise faults.no_text()
    return read_values(values[0] if len(values) == 1 else values)


def check_elements(text: str) -> None:
    if text.count(",") + text.count("\n{") > limits.MAX_ELEMENTS:
        raise limits.too_many_elements()


def decoding_problem(error: json.JSONDecodeError) -> Exception:
    is_cut = error.msg.startswith("Unterminated") or not error.doc[error.pos :].strip()
    return faults.truncated() if is_cut else malformed("JSON", error.lineno)


def _decode(text: str) -> list[Value]:
    decoder = json.JSONDecoder(
        object_pairs_hook=_fields, parse_int=str, parse_float=str, parse_constant=str, strict=False
    )
    values: list[Value] = []
    at = 0
    while (space := _SPACE.match(text, at)) and space.end() < len(text):
        value, at = decoder.raw_decode(text, space.end())
        values.append(_spelled(value))
        if len(values) > limits.MAX_LINES:
            raise limits.too_many_elements()
    return values


def _fields(pairs: list[tuple[str, Any]]) -> Fields:
    return Fields([(key, _spelled(value)) for key, value in pairs])


def _spelled(value: Any) -> Value:
    if isinstance(value, list):
        return [_spelled(item) for item in value]
    return value if isinstance(value, str | Fields) else _WORDS[value]


def _without_comment(found: re.Match[str]) -> str:
    """Its line breaks stay, so that an error names the right line."""
    return found[1] or " " + "\n" * found[0].count("\n")
