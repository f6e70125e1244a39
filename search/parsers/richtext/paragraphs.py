"""A word processor's paragraph as a heading, a list item or text."""

import re
from dataclasses import dataclass, field

from search.core.blocks import Block
from search.parsers.typography.runs import Run, plain_text
from search.text.sentences import ends_sentence
from search.text.strings import BULLET

MAX_HEADING_CHARS = 200
MAX_BOLD_HEADING_CHARS = 80
BOLD_LEVEL = 5

_HEADING_STYLE = re.compile(r"(?:heading|标题) ?([1-9])")
_CONTENTS_STYLE = re.compile(r"(?:toc|contents|目录) ?\d")


@dataclass
class Paragraph:
    runs: list[Run] = field(default_factory=list)
    anchored: list[Block] = field(default_factory=list)  # text boxes and pictures, which are read after it
    style: str = ""  # its name, in lower case
    outline_level: int = 0  # from 1
    label: str | None = None  # its number in a list, which is empty for a bullet

    @property
    def text(self) -> str:
        return plain_text(self.runs).strip()

    def blocks(self) -> list[Block]:
        text = self.text
        if not text or _CONTENTS_STYLE.fullmatch(self.style):
            return self.anchored
        return [self._block(text), *self.anchored]

    def _block(self, text: str) -> Block:
        named = _HEADING_STYLE.fullmatch(self.style)
        level = 1 if self.style == "title" else int(named[1]) if named else self.outline_level
        numbered = f"{self.label} {text}" if self.label else text
        if level and len(text) <= MAX_HEADING_CHARS:
            return Block("heading", numbered, level)
        if self.label is not None:
            return Block("item", numbered)
        if bullet := BULLET.match(text):
            return Block("item", text[bullet.end() :])
        is_bold = all(run.bold for run in self.runs if run.text.strip())
        if is_bold and len(text) <= MAX_BOLD_HEADING_CHARS and not ends_sentence(text):
            return Block("heading", text, BOLD_LEVEL)
        return Block("text", text)


def number_label(text: str) -> str:
    """A list's label without its padding, or nothing if it is a bullet. Word's second bullet is the letter o."""
    label = text.strip()
    return label if label != "o" and any(character.isalnum() for character in label) else ""
