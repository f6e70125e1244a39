"""A word processor's document: its body, and what stands around it."""

import datetime
import re

from search.core.blocks import Block, Parsed
from search.parsers import limits
from search.parsers.pictures import Pictures
from search.parsers.richtext.paragraphs import Paragraph
from search.parsers.titles import choose_title

PAGE_NUMBER = "\ue000"  # stands for one in a header or footer
_PAGINATION = re.compile(
    rf"(?:(?:\bpage|\bp\.|第|共|[-–—]) ?)?{PAGE_NUMBER}(?: ?(?:of\b|页|頁|[-–—/,，]))*", re.IGNORECASE
)


class Document:
    """Gathers what a reader meets beside the body's text."""

    def __init__(self) -> None:
        self.pictures = Pictures()
        self._title = ""
        self._length = 0
        self._margins: dict[str, None] = {}
        self._notes: list[Block] = []
        self._note_count = 0

    def count_text(self, text: str) -> None:
        self._length += len(text)
        limits.check_text_length(self._length)

    def paragraph_blocks(self, paragraph: Paragraph) -> list[Block]:
        if paragraph.style == "title":
            self._title = self._title or paragraph.text
        return paragraph.blocks()

    def add_margin(self, blocks: list[Block]) -> None:
        """A header or footer. Each line counts once, however many sections repeat it."""
        for block in blocks:
            text = " ".join(_PAGINATION.sub("", block.text).split()).strip("|·-–— ")
            if any(character.isalnum() for character in text):
                self._margins[text] = None

    def add_note(self, blocks: list[Block]) -> str:
        """A footnote or endnote. Returns the mark that stands for it in the text."""
        if not blocks:
            return ""
        self._note_count += 1
        mark = f"[{self._note_count}]"
        self._notes.append(Block("text", f"{mark} {' '.join(block.text for block in blocks)}"))
        return mark

    def parsed(self, body: list[Block], title: str, date: datetime.date | None) -> Parsed:
        title = choose_title(title, [Block("heading", self._title, 1)] if self._title else body)
        margins = [Block("text", text) for text in self._margins]
        return Parsed([*margins, *body, *self._notes], title, date, self.pictures.unread)
