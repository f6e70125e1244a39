"""Excerpts: the whole blocks around the likeliest sentences, section by section."""

from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass

from search.core.passage import Passage
from search.pipeline.answer.key_sentences import Scored
from search.pipeline.quotes import BETWEEN_PASSAGES, Quote, gap_between

Block = list[Quote]  # a paragraph, a list item, a row or a piece of code

_WHOLE_LIST = 600  # width, up to which a list is never cut


@dataclass(frozen=True)
class Budget:
    width: int  # of all excerpts together. The key sentence's own blocks are shown whatever their width
    excerpts: int
    least_block: float  # the chance of holding the answer that earns a block its place
    least_section: float  # and that earns a further excerpt


@dataclass
class _Section:
    """The blocks of neighbouring passages under one heading, and the stretch of them that is shown."""

    blocks: list[Block]
    chances: list[float]
    shown: range = range(0)

    def width(self, stretch: range) -> int:
        return sum(quote.width + 1 for at in stretch for quote in self.blocks[at])

    def widened(self, stretch: range) -> range:
        if not self.shown:
            return stretch
        return range(min(self.shown.start, stretch.start), max(self.shown.stop, stretch.stop))

    def with_companions(self, at: int) -> range:
        """A block with those that it cannot be read without: its list, its lead-in, and the code that shows it."""
        blocks, start, stop = self.blocks, at, at + 1
        if blocks[at][0].kind == "text" and blocks[at][-1].is_lead_in and stop < len(blocks):
            stop += 1
        if blocks[stop - 1][0].kind == "item":
            whole = self._list_around(stop - 1)
            if self.width(whole) <= _WHOLE_LIST or start < whole.start:
                start, stop = min(start, whole.start), whole.stop
        if blocks[start][0].kind != "row" and stop < len(blocks) and blocks[stop][0].kind == "code":
            stop += 1
        leans = blocks[start][0].kind == "code" or blocks[start][0].is_anaphoric or blocks[start][0].follows_term
        if start and blocks[start - 1][0].kind == "text" and (leans or blocks[start - 1][-1].is_lead_in):
            start -= 1
        return range(start, stop)

    def _list_around(self, at: int) -> range:
        start, stop = at, at + 1
        while start and self.blocks[start - 1][0].kind == "item":
            start -= 1
        while stop < len(self.blocks) and self.blocks[stop][0].kind == "item":
            stop += 1
        return range(start, stop)


def choose(scored: Sequence[Scored], budget: Budget, required: Set[int] = frozenset()) -> list[list[Quote]]:
    """The first holds the likeliest sentence. Each `required` passage is quoted, whatever the budget."""
    sections = _sections(scored)
    places = {
        quote: (section, at) for section in sections for at, block in enumerate(section.blocks) for quote in block
    }
    opened: list[_Section] = []

    def show(section: _Section, at: int, forced: bool = False) -> None:
        wanted = section.widened(section.with_companions(at))
        used = sum(other.width(other.shown) for other in opened if other is not section)
        if forced or used + section.width(wanted) <= budget.width:
            if not section.shown:
                opened.append(section)
            section.shown = wanted

    best_of_passage = {one.quote.passage.id: one.quote for one in reversed(scored)}
    for quote in (scored[0].quote, *(best_of_passage[pk] for pk in best_of_passage if pk in required)):
        show(*places[quote], forced=True)
    blocks = [(chance, section, at) for section in sections for at, chance in enumerate(section.chances)]
    for chance, section, at in sorted(blocks, key=lambda block: -block[0]):
        if section.shown:
            earned = chance >= budget.least_block and _is_near(section, at)
        else:
            earned = len(opened) < budget.excerpts and sum(section.chances) >= budget.least_section
        if earned and chance >= min(budget.least_block, max(section.chances)):
            show(section, at)
    return [[quote for at in section.shown for quote in section.blocks[at]] for section in opened]


def _is_near(section: _Section, at: int) -> bool:
    """The rows between two of a table have nothing to do with either."""
    return section.blocks[at][0].kind != "row" or section.shown.start - 1 <= at <= section.shown.stop


def _sections(scored: Sequence[Scored]) -> list[_Section]:
    by_passage: dict[Passage, list[Scored]] = defaultdict(list)
    for one in sorted(scored, key=lambda one: one.quote.place):
        by_passage[one.quote.passage].append(one)
    sections: list[_Section] = []
    previous = None
    for passage, own in by_passage.items():
        if not (previous and continues(previous, passage)):
            sections.append(_Section([], []))
        section, previous = sections[-1], passage
        for one in own:
            if section.blocks and "\n" not in gap_between(section.blocks[-1][-1], one.quote):
                section.blocks[-1].append(one.quote)
                section.chances[-1] += one.chance
            else:
                section.blocks.append([one.quote])
                section.chances.append(one.chance)
    return sections


def continues(passage: Passage, following: Passage) -> bool:
    """Whether the second passage goes on from the first, in the same section."""
    distance = following.start - passage.start - len(passage.text)
    same_section = (passage.document, passage.heading) == (following.document, following.heading)
    return same_section and 0 <= distance <= BETWEEN_PASSAGES
