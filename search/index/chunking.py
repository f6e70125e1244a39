"""Cut a document into passages that follow its headings and sentences and fit the encoder's window."""

import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from search.core.layout import Part, statements, with_context
from search.text.sentences import trim_span

Count = Callable[[Sequence[str]], list[int]]

MOST_TOKENS = 256  # even where the window is wider: longer passages make vaguer vectors and slower reranking
_LONGEST_TOKEN = 24  # characters; keeps a run that the tokenizer reads as one unknown token from making a huge passage
_BREAKS = [re.compile(pattern) for pattern in (r"\n", r";\s|；", r"[,:]\s|[，：、]", r"\s")]


@dataclass(frozen=True)
class Chunk:
    start: int
    text: str
    heading: str  # the headings above it, outermost first
    context: str  # the title and headings that it does not hold itself, shortened to fit
    parts: tuple[Part, ...]  # its statements, as offsets into its own text

    @property
    def indexed(self) -> str:
        return with_context(self.context, self.text)


class _Unit(NamedTuple):
    part: Part
    tokens: int


def chunks(title: str, text: str, parts: Sequence[Part], count: Count, room: int) -> Iterator[Chunk]:
    room = min(room, MOST_TOKENS)
    for headings, section in _sections(text, parts):
        context = _context([title, *headings], count, room // 4)
        budget = room - count([context])[0]
        units = [unit for part in statements(text, section) for unit in _fitted(text, part, count, budget)]
        for group in _packed(text, units, budget):
            start, end = group[0].start, group[-1].end
            own = text[start:end]
            shifted = tuple(part._replace(start=part.start - start, end=part.end - start) for part in group)
            missing = "\n".join(line for line in context.split("\n") if not _opens(own, line))
            yield Chunk(start, own, " › ".join(name for name in headings if name != title), missing, shifted)


def _opens(text: str, line: str) -> bool:
    return text.startswith(line) and not text[len(line) : len(line) + 1].isalnum() and " " in line


def _sections(text: str, parts: Sequence[Part]) -> Iterator[tuple[list[str], list[Part]]]:
    """Each run of headings with the body below it, and the path of headings that leads there."""
    path: dict[int, str] = {}
    section: list[Part] = []
    for part in parts:
        if part.kind == "heading":
            if section and section[-1].kind != "heading":
                yield list(path.values()), section
                section = []
            path = {level: name for level, name in path.items() if level < part.level}
            path[part.level] = " ".join(text[part.start : min(part.end, part.start + 200)].split())
        section.append(part)
    if section:
        yield list(path.values()), section


def _context(names: list[str], count: Count, budget: int) -> str:
    """The title and as many of the nearest headings as fit."""
    names = [name[: budget * 8] for name in dict.fromkeys(names) if name]
    while count([context := "\n".join(names)])[0] > budget:
        if len(names) > 2:
            del names[1]
        else:
            longest = max(names, key=len)
            names[names.index(longest)] = longest[: len(longest) * 4 // 5]
    return context


def _fitted(text: str, part: Part, count: Count, budget: int) -> Iterator[_Unit]:
    """The statement whole or, if it is too long, in halves cut at the strongest break near the middle."""
    length = part.end - part.start
    if length <= budget * _LONGEST_TOKEN:
        tokens = max(count([text[part.start : part.end]])[0], -(-length // _LONGEST_TOKEN))
        if tokens <= budget or length == 1:
            yield _Unit(part, tokens)
            return
    middle, reach = part.start + length // 2, min(length // 4, 400)
    breaks = ([mark.end() for mark in pattern.finditer(text, middle - reach, middle + reach)] for pattern in _BREAKS)
    cut = min(next(filter(None, breaks), [middle]), key=lambda at: abs(at - middle))
    for start, end in (trim_span(text, part.start, cut), trim_span(text, cut, part.end)):
        if start < end:
            yield from _fitted(text, part._replace(start=start, end=end), count, budget)


def _packed(text: str, units: list[_Unit], budget: int) -> Iterator[list[Part]]:
    """Groups of units within the budget.

    Among the cuts that leave neither side short, those win that leave code and lists with the words that introduce
    them, then paragraph ends, and then a hash of the words that follow. Cuts thus depend on the text around them and
    not on all that came before, so an edit changes only the passages near it.
    """
    before = [0, *accumulate(unit.tokens for unit in units)]

    def merit(first: int, cut: int) -> tuple[bool, int, bool, bool, int]:
        last, following = units[cut - 1].part, units[cut].part
        shortfall = max(0, budget // 2 - (before[cut] - before[first]), budget // 3 - (before[-1] - before[cut]))
        opening = text[following.start : min(following.end, following.start + 80)]
        paragraph = "\n\n" in text[last.end : following.start]
        introduced = following.kind == "code" or text[last.end - 1] in ":："
        return last.kind != "heading", -shortfall, not introduced, paragraph, zlib.crc32(opening.encode())

    first = 0
    while first < len(units):
        furthest = first + 1
        while furthest < len(units) and before[furthest + 1] - before[first] <= budget:
            furthest += 1
        if furthest < len(units):
            furthest = max((merit(first, cut), cut) for cut in range(first + 1, furthest + 1))[1]
        yield [unit.part for unit in units[first:furthest]]
        first = furthest
