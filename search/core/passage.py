"""The unit of retrieval: a stretch of one document."""

import datetime
from dataclasses import dataclass

from search.core.layout import Part, with_context


@dataclass(frozen=True)
class Passage:
    id: int
    document: int
    source: str
    title: str
    heading: str
    text: str
    start: int = 0  # offset of `text` in the document's text
    page: int | None = None
    date: datetime.date | None = None
    url: str = ""
    context: str = ""  # the title and headings above it, less any that `text` opens with; `indexed` has both
    parts: tuple[Part, ...] = ()  # its sentences, rows and headings, as offsets into `text`

    @property
    def indexed(self) -> str:
        return with_context(self.context, self.text)

    @property
    def body_start(self) -> int:
        """Where it goes on after its headings, which pages show apart."""
        return next((part.start for part in self.parts if part.kind != "heading"), 0)

    @property
    def body(self) -> str:
        return self.text[self.body_start :]

    def page_at(self, offset: int) -> int | None:
        return next((part.page for part in self.parts if offset < part.end), self.page)
