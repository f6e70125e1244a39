"""The JSON and the short texts in a model's reply."""

import json
import re
from collections.abc import Set
from itertools import islice
from typing import Any

from search.inference.chat.wire import storable


def first_object(reply: str, keys: Set[str]) -> dict[str, Any] | None:
    """The first that has any of the keys, whatever fence or prose surrounds it."""
    decoder = json.JSONDecoder(strict=False)
    reply = re.sub(r",\s*(?=[\]}])", "", reply[:8000])
    for brace in islice(re.finditer(r"\{", reply), 20):
        try:
            value = decoder.raw_decode(reply, brace.start())[0]
        except (ValueError, RecursionError):
            continue
        if value.keys() & keys:
            return dict(value)
    return None


def line(value: object) -> str:
    if isinstance(value, dict):  # {"query": "..."}
        value = next((item for item in value.values() if isinstance(item, str)), "")
    return " ".join(storable(value).split()) if isinstance(value, str) else ""
