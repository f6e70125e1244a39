"""Nested data, from JSON, YAML or XML, as rows in which each value is labelled by its key path."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from search.core.blocks import Block, Parsed
from search.messages import Problem
from search.messages import gettext_noop as _
from search.parsers import limits

COMMENT = "\0"  # the key of a comment among the fields. `#` may be a real key

_ROW_CHARS = 500
_PROSE_CHARS = 300  # a longer value is read sentence by sentence
_NAME_CHARS = 60
_NAME_KEYS = ("name", "title", "label", "名称", "姓名", "标题", "key", "id")


@dataclass(slots=True)
class Fields:
    """A mapping, in its order and with its repeated keys."""

    pairs: list[tuple[str, "Value"]]

    def get(self, key: str) -> "Value | None":
        return next((value for name, value in self.pairs if name == key), None)


Value = str | Fields | list["Value"]  # a scalar is spelled as in the file


def malformed(kind: str, line: int) -> Problem:
    return Problem(_("The file is not valid %(kind)s at line %(line)s. Correct it there."), kind=kind, line=line)


def read_values(value: Value) -> Parsed:
    blocks, length = [], 0
    for block in _blocks(value, "", 0):
        length += len(block.text)
        limits.check_text_length(length)  # a long path, repeated on every row, multiplies the text
        blocks.append(block)
    return Parsed(blocks, _title(value))


def _title(value: Value | None) -> str:
    """As JSON Schema and OpenAPI state it."""
    if not isinstance(value, Fields):
        return ""
    title = value.get("title")
    return title if isinstance(title, str) else _title(value.get("info"))


def _blocks(value: Value, path: str, depth: int) -> Iterator[Block]:
    if depth > limits.MAX_DEPTH:
        raise limits.too_deep()
    if (text := _inline(value)) is not None:
        yield Block("row" if path and len(text) <= _PROSE_CHARS else "text", _labelled(path, text))
    elif isinstance(value, Fields):
        for key, inner in value.pairs:
            if key == COMMENT and isinstance(inner, str):
                yield Block("text", inner)
            else:
                yield from _blocks(inner, _joined(path, key), depth + 1)
    elif isinstance(value, list) and all(isinstance(item, str) and len(item) <= _NAME_CHARS for item in value):
        scalars = list(map(str, value))
        yield from (Block("row", _labelled(path, run)) for run in _runs(scalars, _separator(scalars)))
    else:
        for number, item in enumerate(value, 1):
            if isinstance(item, Fields):
                yield from _record(item, path, number, depth + 1)
            else:
                yield from _blocks(item, path, depth + 1)


def _record(record: Fields, path: str, number: int, depth: int) -> Iterator[Block]:
    """An item of a list. Its short values share a row, and what does not fit there carries the item's name."""
    cells, rest = [], []
    for key, value, level in _leaves(record, "", depth):
        text = _inline(value)
        if text is None or len(text) > _PROSE_CHARS:
            rest.append((key, value, level))
        elif text:
            cells.append(text if key == COMMENT else _labelled(key, text))
    named = f"{path}[{_name(record) or f'#{number}'}]"
    for at, run in enumerate(_runs(cells, "; ")):
        yield Block("row", "; ".join(filter(None, (named if at else path, run))))
    for key, value, level in rest:
        yield from _blocks(value, named if key == COMMENT else _joined(named, key), level)


def _leaves(fields: Fields, path: str, depth: int) -> Iterator[tuple[str, Value, int]]:
    if depth > limits.MAX_DEPTH:
        raise limits.too_deep()
    for key, value in fields.pairs:
        if isinstance(value, Fields):
            yield from _leaves(value, _joined(path, key), depth + 1)
        else:
            yield key if key == COMMENT else _joined(path, key), value, depth + 1


def _name(record: Fields) -> str:
    """What tells a record from the others. Kubernetes keeps it in `metadata`."""
    metadata = record.get("metadata")
    pairs = [*(metadata.pairs if isinstance(metadata, Fields) else ()), *record.pairs]
    short = {key.lower(): value for key, value in pairs if isinstance(value, str) and 0 < len(value) <= _NAME_CHARS}
    if name := next(filter(None, map(short.get, _NAME_KEYS)), None):
        return name
    key, first = next((pair for pair in record.pairs if pair[0] != COMMENT), ("", ""))
    return f"{key}={first}" if isinstance(first, str) and 0 < len(first) <= _NAME_CHARS else ""


def _inline(value: Value) -> str | None:
    """A scalar, or a short list of them."""
    if isinstance(value, str):
        return value
    if isinstance(value, Fields):
        return None if value.pairs else "{}"
    scalars = [item for item in value if isinstance(item, str)]
    if len(scalars) < len(value) or sum(len(item) + 2 for item in scalars) > _PROSE_CHARS:
        return None
    return _separator(scalars).join(scalars) or "[]"


def _separator(scalars: list[str]) -> str:
    """Not a comma, if that could be taken for part of a value or of its comment."""
    return " | " if any("," in scalar or " #" in scalar for scalar in scalars) else ", "


def _runs(pieces: Iterable[str], separator: str) -> Iterator[str]:
    run = ""
    for piece in pieces:
        if run and len(run) + len(piece) > _ROW_CHARS:
            yield run
            run = ""
        run += separator + piece if run else piece
    if run:
        yield run


def _joined(path: str, key: str) -> str:
    return f"{path}.{key}" if path and key else path or key


def _labelled(path: str, text: str) -> str:
    return f"{path}: {text}" if path else text
