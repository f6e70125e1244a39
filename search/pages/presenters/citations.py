"""Citations: a run's numbered sources, and the quotes from them."""

import re
from dataclasses import dataclass
from urllib.parse import urlencode

from search.core.evidence import Evidence
from search.core.passage import Passage
from search.models import Collection
from search.runs.presentation import outline

_CONTEXT_CHARS = 160  # of the passage, on each side of a quote in its preview
_BLANK_LINES = re.compile(r"\n{2,}")
_FIRST_WORD = re.compile(r"\A\S{0,20}\s")
_LAST_WORD = re.compile(r"\s\S{0,20}\Z")


@dataclass(frozen=True)
class Source:
    number: int
    evidence: Evidence
    url: str
    collection: Collection | None = None  # only if the run is federated

    @property
    def passage(self) -> Passage:
        return self.evidence.passage

    @property
    def name(self) -> str:
        return self.passage.title or self.passage.source

    @property
    def heading(self) -> str:
        return "" if self.passage.heading == self.name else self.passage.heading

    @property
    def path(self) -> str:
        return outline.SEPARATOR.join(outline.path_of(self.passage))

    @property
    def body(self) -> str:
        return self.passage.body


@dataclass(frozen=True)
class Quote:
    id: str
    source: Source
    start: int  # in the passage
    end: int

    @property
    def url(self) -> str:
        return f"{self.source.url}&{urlencode({'from': self.start, 'to': self.end})}#quote"

    @property
    def page(self) -> int | None:
        return self.source.passage.page_at(self.start)

    @property
    def text(self) -> str:
        return self.source.passage.text[self.start : self.end]

    @property
    def before(self) -> str:
        text = _BLANK_LINES.sub("\n", self.source.passage.text[self.source.passage.body_start : self.start])
        return text if len(text) <= _CONTEXT_CHARS else "…" + _FIRST_WORD.sub("", text[-_CONTEXT_CHARS:])

    @property
    def after(self) -> str:
        text = _BLANK_LINES.sub("\n", self.source.passage.text[self.end :])
        return text if len(text) <= _CONTEXT_CHARS else _LAST_WORD.sub("", text[:_CONTEXT_CHARS]) + "…"
