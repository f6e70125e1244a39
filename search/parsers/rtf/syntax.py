"""RTF's syntax (version 1.9.1): groups of control words, text and other groups."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from search.parsers import faults, limits

SIGNATURE = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?=\{\\rtf)")
_TOKEN = re.compile(
    rb"""(?P<word>\\(?P<name>[a-zA-Z]{1,32})(?P<value>-?\d{1,10})?\ ?)
    | (?P<open>\{) | (?P<close>\}) | [\r\n]++
    | (?P<text>(?:[^\\{}]++|\\'[0-9a-fA-F]{2}|\\[\\{}])++)
    | (?P<symbol>\\.)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(rb"((?:\\'[0-9a-fA-F]{2})++)|\\(.)")
_HEXADECIMAL = re.compile(rb"[0-9a-fA-F\s]*+")
_NOT_ASCII = bytes(range(0x80, 0x100))


class Word(NamedTuple):
    name: str
    value: int = 1  # so that a switch without one is on


class Group:
    """Its first control word says what it holds."""

    __slots__ = ("is_optional", "items")

    def __init__(self) -> None:
        self.items: list[Word | bytes | Group] = []
        self.is_optional = False  # to be passed over by a reader that does not know it

    @property
    def name(self) -> str:
        return self.items[0].name if self.items and isinstance(self.items[0], Word) else ""

    @property
    def words(self) -> dict[str, int]:
        return {item.name: item.value for item in self.items if isinstance(item, Word)}

    @property
    def data(self) -> bytes:
        return b"".join(item for item in self.items if isinstance(item, bytes))

    def groups(self, name: str | None = None) -> Iterator["Group"]:
        return (item for item in self.items if isinstance(item, Group) and name in (None, item.name))

    def find(self, name: str) -> "Group":
        """The first group of this name inside it, or else an empty one."""
        return next(self.groups(name), None) or Group()


def read_groups(data: bytes) -> Group:
    if data.count(b"\\") - data.count(b"\\'") > limits.MAX_TAGS or data.count(b"{") > limits.MAX_ELEMENTS:
        raise limits.too_many_elements()
    stack, start = [Group()], data.index(b"{") + 1
    last_paragraph, was_closed = data.rfind(b"\\par"), False
    length = 0  # of the text, at least: a character may take several bytes outside ASCII
    words: dict[bytes, Word] = {}  # each is made once, since most of a file is a few of them over and over
    while token := _TOKEN.match(data, start):
        start, group = token.end(), stack[-1]
        match token.lastgroup:
            case "word":
                if not (word := words.get(token[0])):
                    word = words[token[0]] = Word(token["name"].decode(), int(token["value"] or 1))
                group.items.append(word)
                if word.name == "bin":
                    group.items.append(data[start : (start := start + max(word.value, 0))])
            case "text":
                group.items.append(text := _ESCAPE.sub(_unescape, token[0].translate(None, b"\r\n")))
                if not _HEXADECIMAL.fullmatch(text):  # as pictures are
                    limits.check_text_length(length := length + len(text.translate(None, _NOT_ASCII)))
            case "open":
                stack.append(Group())
                group.items.append(stack[-1])
                if len(stack) > limits.MAX_DEPTH:
                    raise limits.too_deep()
            case "close" if len(stack) > 1:
                stack.pop()
            case "close" if start > last_paragraph:
                return group
            case "close":  # a stray one, or the end of the first of several documents
                was_closed = True
            case "symbol" if token[0] == b"\\*":
                group.is_optional = group.is_optional or not group.items
            case "symbol":
                group.items.append(Word(token[0][1:].decode("latin-1")))
    if len(stack) > 1 or not was_closed or not data.rstrip(b"\0 \r\n").endswith(b"}"):
        raise faults.truncated()
    return stack[0]


def _unescape(escape: re.Match[bytes]) -> bytes:
    return escape[2] or bytes.fromhex(escape[1].replace(b"\\'", b"").decode())
