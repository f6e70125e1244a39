"""Structured output: the JSON and the short texts in a model's reply."""

import json
import re
from collections.abc import Set
from contextlib import suppress
from itertools import islice
from typing import Any

import json_repair

from search.inference.chat.chunks import storable

TEXT, TEXT_OR_NULL = {"type": "string"}, {"type": ["string", "null"]}
TEXTS = {"type": "array", "items": TEXT}

_OBJECT_START = re.compile(r"""\{\s*["']?\w+["']?\s*:""")
_MAX_CHARS, _MAX_REPAIRED_CHARS = 8000, 2000  # repair can take quadratic time


def schema_of(**properties: object) -> dict[str, object]:
    """Of an object with just these properties, as OpenAI's strict mode wants it."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def first_object(reply: str, keys: Set[str]) -> dict[str, Any]:
    """The first JSON object that has any of the keys, whatever fence or prose surrounds it. Empty if none has."""
    texts = [reply[start.start() : _MAX_CHARS] for start in islice(re.finditer(r"\{", reply[:_MAX_CHARS]), 20)]
    for decode in (_decode, _repair):  # a sound object beats an earlier echo of the prompt's format
        for text in texts:
            with suppress(ValueError, RecursionError):
                value = decode(text)
                if isinstance(value, dict) and value.keys() & keys:
                    return value
    return {}


def _decode(text: str) -> object:
    return json.JSONDecoder(strict=False).raw_decode(text)[0]


def _repair(text: str) -> object:
    """The value that the text opens with, unless it was cut off. What follows the last brace is prose."""
    if not _OBJECT_START.match(text) or text.count("{") > text.count("}"):
        return None
    values = json_repair.loads(text[: text.rfind("}", 0, _MAX_REPAIRED_CHARS) + 1])
    return values[0] if values and isinstance(values, list) else values


def line(value: object) -> str:
    if isinstance(value, dict):  # {"query": "..."}
        value = next((item for item in value.values() if isinstance(item, str)), "")
    return " ".join(storable(value).split()) if isinstance(value, str) else ""
