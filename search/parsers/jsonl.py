"""JSON Lines: one document a line."""

import json
import re
from collections.abc import Iterator
from typing import Any

from search.messages import Problem
from search.messages import gettext_noop as _
from search.parsers import faults, limits
from search.text.strings import clean, decode, squeeze

TEXT_KEYS = ("text", "content", "contents", "body")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|$)")


def read_records(data: bytes, charset: str = "") -> Iterator[tuple[int, dict[str, Any] | Problem]]:
    """Each line's number, from 1, with its `source`, `id`, `title`, `text`, `date` and `url`, or with its fault.

    A file that is empty, or is not text, has its problem on line 1.
    """
    try:
        limits.check_lines(text := decode(data, charset))
    except Problem as problem:
        yield 1, problem
        return
    if not text or text.isspace():
        yield 1, faults.empty()
    for number, match in enumerate(_LINE.finditer(text), 1):
        if line := match[0].strip().strip("\ufeff\x1a"):
            try:
                yield number, _record(_load(line, number), number)
            except Problem as problem:
                yield number, problem


def _load(line: str, number: int) -> dict[str, Any]:
    if sum(map(line.count, ",[{")) > limits.MAX_ELEMENTS:  # this runs in the worker, with no limit on memory
        raise limits.too_many_elements()
    try:
        # Numbers stay as written, so that the ids 1.10 and 1.1 differ.
        fields = json.loads(line, strict=False, parse_float=str, parse_int=str)
    except json.JSONDecodeError as error:
        raise Problem(
            _("Line %(line)s is not valid JSON at column %(column)s. Write one whole JSON object on each line."),
            line=number,
            column=error.colno,
        ) from None
    except RecursionError:
        raise limits.too_deep() from None
    if not isinstance(fields, dict):
        raise Problem(_("Line %(line)s is not a JSON object. Write one whole JSON object on each line."), line=number)
    return fields


def _record(fields: dict[str, Any], number: int) -> dict[str, Any]:
    named = {key.strip().lower(): value for key, value in fields.items()}

    def first(*keys: str, separator: str = ", ") -> str:
        return next(filter(str.strip, (_text(named.get(key), separator) for key in keys)), "")

    if named.get("restricted_to") is not None:  # to ignore it would publish the document
        raise Problem(_("Line %(line)s has “restricted_to”. Restrict the whole file, or use the API."), line=number)
    if any(key in named for key in TEXT_KEYS):
        text = first(*TEXT_KEYS, separator="\n\n")
    else:
        values = ((squeeze(key), squeeze(_text(value, ", "))) for key, value in fields.items())
        text = "; ".join(f"{key}: {value}" for key, value in values if value)
    limits.check_text_length(len(text))
    title = squeeze(first("title"))
    if not text and not title:
        raise Problem(_('Line %(line)s has no text. Put the document in its "text" field.'), line=number)
    return {
        "source": first("_id", "source").strip(),
        "id": first("id").strip(),
        "title": title,
        "text": text,
        "date": first("date").strip() or None,
        "url": first("url").strip(),
    }


def _text(value: object, separator: str) -> str:
    """A scalar or a list of scalars as text. Anything else is empty."""
    values = value if isinstance(value, list) else [value]
    parts = (json.dumps(item) if isinstance(item, bool) else item for item in values)
    return clean(separator.join(part for part in parts if isinstance(part, str)))
