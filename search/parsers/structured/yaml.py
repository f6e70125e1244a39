"""YAML, built from the parser's events: no tag constructs anything, and `1.10`, `010` and `no` stay as typed."""

import re
from dataclasses import dataclass, field

import yaml

from search.core.blocks import Parsed
from search.parsers import faults, limits, source_code
from search.parsers.structured.key_paths import COMMENT, Fields, Value, malformed, read_values
from search.text.strings import clean

_COMMENT = re.compile(r"(?<!\S)#.*")
_REMARK = re.compile(r"[ \t]+(#.*)")  # after a value, on its line
_TEMPLATE_TAG = re.compile(r"\{[{%]")


def parse(text: str) -> Parsed:
    limits.check_text_length(len(text))
    limits.check_lines(text)
    text = clean(text)
    try:
        value = _Builder(text).build()
    except _ComplexKey:
        return source_code.parse(text)
    except yaml.MarkedYAMLError as error:
        if "depth" in (error.problem or ""):  # libyaml's own limit, which it meets while looking ahead
            raise limits.too_deep() from None
        if _TEMPLATE_TAG.search(text):  # as in a Helm chart, which is YAML only once it is filled in
            return source_code.parse(text)
        raise malformed("YAML", error.problem_mark.line + 1 if error.problem_mark else 1) from None
    if not value.pairs:
        raise faults.no_text()
    return read_values(value)


class _ComplexKey(Exception):
    """A mapping or sequence stands as a key, which no path can name. `{{ name }}` is one."""


@dataclass
class _Open:
    """A mapping or sequence whose end is still to come."""

    value: Fields | list[Value]
    anchor: str | None = None
    size_before: int = 0
    key: str | None = None
    merged: list[Value] = field(default_factory=list)


class _Builder:
    def __init__(self, text: str) -> None:
        self.text = text
        self.read_to = 0
        self.documents: list[Value] = []
        self.open = [_Open(self.documents)]
        self.anchors: dict[str | None, tuple[Value, int]] = {}
        self.size = 0  # in nodes, with every alias expanded

    def build(self) -> Fields:
        for event in yaml.parse(self.text, yaml.CBaseLoader):
            if isinstance(event, yaml.CollectionStartEvent):
                self._start(event)
            elif isinstance(event, yaml.CollectionEndEvent):
                self._end()
            elif isinstance(event, yaml.ScalarEvent | yaml.AliasEvent):
                self._scalar(event)
            if self.size > limits.MAX_ELEMENTS:
                raise limits.too_many_elements()
        last = self.documents[0] if len(self.documents) == 1 else self.documents
        closing = [(COMMENT, comment) for comment in self._comments(len(self.text), len(self.text))]
        return Fields([*(last.pairs if isinstance(last, Fields) else [("", last)] if last else []), *closing])

    def _start(self, event: yaml.CollectionStartEvent) -> None:
        if isinstance(self.open[-1].value, Fields) and self.open[-1].key is None:
            raise _ComplexKey
        self.open.append(
            _Open(Fields([]) if isinstance(event, yaml.MappingStartEvent) else [], event.anchor, self.size)
        )
        self.size += 1
        if len(self.open) > limits.MAX_DEPTH:
            raise limits.too_deep()

    def _end(self) -> None:
        closed = self.open.pop()
        if isinstance(closed.value, Fields):
            own = {COMMENT, *(key for key, _ in closed.value.pairs)}
            for source in closed.merged:  # its own keys win, and then those of the first source
                pairs = source.pairs if isinstance(source, Fields) else [("<<", source)]
                closed.value.pairs.extend(pair for pair in pairs if pair[0] not in own)
                own.update(key for key, _ in pairs)
        self.anchors[closed.anchor] = closed.value, self.size - closed.size_before
        self._add(closed.value)

    def _scalar(self, event: yaml.ScalarEvent | yaml.AliasEvent) -> None:
        assert event.start_mark and event.end_mark
        holder = next(
            (part.value for part in reversed(self.open) if isinstance(part.value, Fields)), self.open[-1].value
        )
        for comment in self._comments(event.start_mark.index, event.end_mark.index):
            if isinstance(holder, Fields):
                holder.pairs.append((COMMENT, comment))
            else:
                holder.append(comment)
        if isinstance(event, yaml.AliasEvent):
            value, size = self.anchors.get(event.anchor, (f"*{event.anchor}", 1))
        else:
            value, size = event.value, 1 + len(event.value) // 100
            if event.tag and event.tag.startswith("!"):  # an application's own, such as `!Ref`
                value = f"{event.tag} {value}"
            self.anchors[event.anchor] = value, size
            is_key = isinstance(self.open[-1].value, Fields) and self.open[-1].key is None
            may_have_remark = value and not is_key and self.open[-1].key != "title" and event.style not in ("|", ">")
            if may_have_remark and (remark := _REMARK.match(self.text, self.read_to)):
                value, self.read_to = f"{value} {remark[1]}", remark.end()
        self.size += size
        if value or len(self.open) > 1:
            self._add(value)

    def _comments(self, start: int, end: int) -> list[str]:
        """Those between the last scalar and the one from `start` to `end`. They are a settings file's manual."""
        gap, self.read_to = self.text[self.read_to : start], max(end, self.read_to)
        if "#" not in gap:
            return []
        groups = ("\n".join(filter(_has_words, _COMMENT.findall(lines))) for lines in gap.split("\n\n"))
        return list(filter(None, groups))

    def _add(self, value: Value) -> None:
        parent = self.open[-1]
        if isinstance(parent.value, list):
            parent.value.append(value)
        elif parent.key is None:
            parent.key = value if isinstance(value, str) else ""
        else:
            if parent.key == "<<":
                parent.merged.extend(value if isinstance(value, list) else [value])
            else:
                parent.value.pairs.append((parent.key, value))
            parent.key = None


def _has_words(comment: str) -> bool:
    return any(map(str.isalnum, comment))
