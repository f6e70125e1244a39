"""Passages may end inside a piece of code, a list item or a definition. An excerpt has it whole, or marks the cut."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import replace
from functools import cached_property
from itertools import takewhile

from search.core.answer import Sentence
from search.core.corpus import Corpus, Layout
from search.core.evidence import Citation
from search.core.layout import Part
from search.core.passage import Passage
from search.pipeline.quotes import Quote, as_sentence, gap_between

_MOST_CHARS = 2_000_000  # of a document
_WHOLE = ("row", "heading")
_LONGEST = 2_500  # characters of a block that is made whole
_DEFINITION = re.compile(r"(?:[^\s,，。]{1,40} ){1,3}[-–—:] |(?:[^\s,，。]{1,40} ){0,2}[^\s,，。]{1,40}(?:: |：)")


class WholeBlocks:
    def __init__(
        self, corpus: Corpus, passages: Sequence[Passage], is_barred: Callable[[Quote], bool], dismissed: Set[int]
    ) -> None:
        """For quotes from the documents of those passages."""
        self._corpus, self._passages, self._is_barred, self._dismissed = corpus, passages, is_barred, dismissed

    @cached_property
    def _layouts(self) -> dict[int, Layout]:
        """In one query. A table can be long, and its rows need none."""
        prose = (one for one in self._passages if any(part.kind not in _WHOLE for part in one.parts))
        return self._corpus.layouts({passage.document for passage in prose}, _MOST_CHARS)

    def is_inside(self, quote: Quote) -> bool:
        """Whether it comes after the start of its item or definition, which says what it is about."""
        block = self._block_of(quote)
        return bool(block and self._has_words(quote, block.start, quote.place[1]))

    def completed(self, excerpt: Sequence[Quote]) -> list[Quote]:
        """With the rest of its first and last blocks."""
        first, last = excerpt[0], excerpt[-1]
        before = [quote for quote in self._quotes_of_block(first) if quote.place < first.place]
        after = [quote for quote in self._quotes_of_block(last) if quote.place > last.place]
        return [*reversed(self._allowed(reversed(before))), *excerpt, *self._allowed(after)]

    def sentences(self, excerpt: Sequence[Quote], keys: Set[Quote]) -> Iterator[Sentence]:
        """The pieces of one block of code make one sentence, with their own line breaks and indentation."""
        groups: list[list[Quote]] = []
        for quote in excerpt:
            if groups and quote.kind == "code" and self._goes_on(groups[-1][-1], quote):
                groups[-1].append(quote)
            else:
                groups.append([quote])
        for at, group in enumerate(groups):
            first, last = group[0], group[-1]
            goes_on = at > 0 and self._goes_on(groups[at - 1][-1], first)
            is_continued = at + 1 < len(groups) and self._goes_on(last, groups[at + 1][0])
            sentence = as_sentence(first, gap_between(groups[at - 1][-1], first) if at else "")
            if goes_on:
                sentence = replace(sentence, gap=self._text(first, _end(groups[at - 1][-1]), first.place[1])[:1])
            if len(group) > 1:
                citations = tuple(Citation(quote.passage.id, quote.text) for quote in group)
                sentence = replace(sentence, text=self._text(first, first.place[1], _end(last)), citations=citations)
            yield replace(
                sentence,
                key=not keys.isdisjoint(group),
                cut_before=not goes_on and self.is_inside(first),
                cut_after=not is_continued and self._stops_short(last),
            )

    def _allowed(self, quotes: Iterable[Quote]) -> list[Quote]:
        return list(takewhile(lambda one: one.passage.id not in self._dismissed and not self._is_barred(one), quotes))

    def _quotes_of_block(self, quote: Quote) -> list[Quote]:
        block, passage = self._block_of(quote), quote.passage
        if not block or block.end - block.start > _LONGEST:
            return []
        is_within = passage.start <= block.start and block.end <= passage.start + len(passage.text)
        passages = [passage] if is_within else self._corpus.passages_over(passage.document, [block])
        quotes = (Quote(holder, part.start, part.end, part.kind) for holder in passages for part in holder.parts)
        return [one for one in quotes if block.start <= one.place[1] < block.end]

    def _goes_on(self, quote: Quote, following: Quote) -> bool:
        block = self._block_of(quote)
        is_same = block is not None and block == self._block_of(following)
        return is_same and not self._has_words(quote, _end(quote), following.place[1])

    def _stops_short(self, quote: Quote) -> bool:
        block = self._block_of(quote)
        return bool(block and self._has_words(quote, _end(quote), block.end))

    def _block_of(self, quote: Quote) -> Part | None:
        """None for an ordinary paragraph or a row, and where the document has changed since it was searched."""
        document, start = quote.place
        if quote.kind in _WHOLE:
            return None
        if not (layout := self._layouts.get(document)) or not layout.text.startswith(quote.text, start):
            return None
        block = layout.parts[bisect_right(layout.parts, start, key=lambda part: part.start) - 1]
        return block if block.kind != "text" or _DEFINITION.match(layout.text, block.start, block.end) else None

    def _has_words(self, quote: Quote, start: int, end: int) -> bool:
        return any(map(str.isalnum, self._text(quote, start, end)))

    def _text(self, quote: Quote, start: int, end: int) -> str:
        """Of the quote's document."""
        layout = self._layouts.get(quote.passage.document)
        return layout.text[start:end] if layout else ""


def _end(quote: Quote) -> int:
    return quote.passage.start + quote.end
