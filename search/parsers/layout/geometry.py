"""Text and tables with their places on a page, in points, with y growing downwards."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from search.parsers.layout.bidi import RIGHT_TO_LEFT, logical_order
from search.parsers.tables import Row
from search.text.language import FULL_WIDTH

SPAN_GAP = 0.9  # of the font size: wider than a space, narrower than a gutter
MAX_JUSTIFIED_GAP = 5
MAX_LABEL_DISTANCE = 1.5  # from a form's field to the text above it or after it


class Style(NamedTuple):
    size: float
    bold: bool = False
    italic: bool = False
    monospace: bool = False


@dataclass(slots=True, eq=False)
class Box:
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def level_with(self, other: "Box") -> bool:
        overlap = min(self.bottom, other.bottom) - max(self.top, other.top)
        return overlap > min(self.bottom - self.top, other.bottom - other.top) / 2

    def overlaps(self, other: "Box") -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )

    def holds(self, other: "Box") -> bool:
        """Whether the other's centre is inside."""
        return self.left < other.centre < self.right and self.top < other.middle < self.bottom

    def grown(self, margin: float) -> "Box":
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def clipped(self, frame: "Box") -> "Box":
        left, top = max(self.left, frame.left), max(self.top, frame.top)
        return Box(left, top, min(self.right, frame.right), min(self.bottom, frame.bottom))

    def turn(self, turns: int) -> None:
        """Move as the page does when it is given that many quarter turns clockwise."""
        for _ in range(turns % 4):
            self.left, self.top, self.right, self.bottom = -self.bottom, self.left, -self.top, self.right

    def turned(self, turns: int) -> "Box":
        box = Box(self.left, self.top, self.right, self.bottom)
        box.turn(turns)
        return box


@dataclass(slots=True, eq=False)
class Text(Box):
    """A word, a span of words with no wide gap between them, or a line of spans."""

    text: str
    style: Style
    order: int  # in which the file draws it
    spaced: bool = True  # from the text drawn before it
    turns: int = 0  # the quarter turns of the page that would set it upright
    parts: Sequence["Text"] = ()
    is_entry: bool = False  # a form's label with its answer


@dataclass(slots=True, eq=False)
class Table(Box):
    rows: list[Row]
    order: int
    edges: Sequence[float] = ()  # of its columns, if they are ruled


@dataclass
class Inset:
    """Text that is laid out apart from the rest of its page, because it stands sideways or is in a picture."""

    place: Box | None
    spans: list[Text]  # upright, in a frame of their own


@dataclass
class Page:
    number: int
    top: float
    bottom: float
    spans: list[Text]
    tables: list[Table]
    insets: list[Inset] = field(default_factory=list)


@dataclass
class Flow:
    """A stretch of one column: lines and tables, from top to bottom."""

    page: int
    items: list[Text | Table] = field(default_factory=list)
    is_inset: bool = False


def bounds(boxes: Sequence[Box]) -> Box:
    left, top = min(box.left for box in boxes), min(box.top for box in boxes)
    return Box(left, top, max(box.right for box in boxes), max(box.bottom for box in boxes))


def upright(word: Text) -> Text:
    turned = replace(word, turns=0)
    turned.turn(word.turns)
    return turned


def main_style(texts: Iterable[Text]) -> Style:
    counts: Counter[Style] = Counter()
    for text in texts:
        counts[text.style] += len(text.text)
    return max(counts, key=counts.__getitem__, default=Style(10))


def join(parts: Sequence[Text], *, keep_parts: bool = False) -> Text:
    """One text from neighbours on a line. It is bold or italic only if all of its words are."""
    pieces = [parts[0].text]
    for before, part in pairwise(parts):
        gap = (part.left - before.right) / part.style.size
        spaced = part.spaced or gap > 0.2 if part.order == before.order + 1 else gap > 0.15
        in_chinese = gap < SPAN_GAP / 2 and FULL_WIDTH.match(before.text[-1]) and FULL_WIDTH.match(part.text[0])
        if before.is_entry and part.is_entry and gap > MAX_LABEL_DISTANCE:
            pieces.append(";")
        pieces += [" ", part.text] if spaced and not in_chinese else [part.text]
    text = "".join(pieces)
    if RIGHT_TO_LEFT.search(text):
        text = "".join(logical_order(pieces))
    style = main_style(parts)
    worded = [part.style for part in parts if any(map(str.isalpha, part.text))] or [style]
    usual = [part for part in parts if part.style.size == style.size]
    return Text(
        min(part.left for part in parts),
        min(part.top for part in usual),
        max(part.right for part in parts),
        max(part.bottom for part in usual),
        text,
        Style(style.size, all(s.bold for s in worded), all(s.italic for s in worded), all(s.monospace for s in worded)),
        parts[0].order,
        parts[0].spaced,
        parts[0].turns,
        parts if keep_parts else (),
        any(part.is_entry for part in parts),
    )


def to_spans(words: Iterable[Text]) -> list[Text]:
    return [join(group) for group in group_words(words)]


def group_words(words: Iterable[Text]) -> Iterator[list[Text]]:
    """The words of each span."""
    groups: list[list[Text]] = []
    for word in words:
        if groups and _follows(word, groups[-1][-1]):
            groups[-1].append(word)
        else:
            groups.append([word])
    return _rejoin_justified(groups)


def _rejoin_justified(groups: list[list[Text]]) -> Iterator[list[Text]]:
    """A narrow justified column can set every word far from the next, but all equally far."""
    start = 0
    while start < len(groups):
        end = start + 1
        gaps = []
        while end < len(groups) and len(groups[end]) <= 3 and groups[end][0].level_with(groups[start][0]):
            gaps.append((groups[end][0].left - groups[end - 1][-1].right) / groups[start][0].style.size)
            if not 0 < gaps[-1] < MAX_JUSTIFIED_GAP or abs(gaps[-1] - gaps[0]) > 0.06:
                break
            end += 1
        words = [word for group in groups[start:end] for word in group]
        is_prose = any(word.text[0].islower() or word.text[-1] in ",." for word in words)
        if end - start >= 3 and is_prose and not any(word.spaced for group in groups[start:end] for word in group[1:]):
            yield words
        else:
            yield from groups[start:end]
        start = end


def _follows(word: Text, before: Text) -> bool:
    if word.turns or before.turns:
        return False
    gap = max(word.left - before.right, before.left - word.right)
    return word.level_with(before) and gap < SPAN_GAP * max(word.style.size, before.style.size)


def to_lines(spans: Iterable[Text]) -> list[Text]:
    """Spans joined into lines, from top to bottom. Each line keeps its spans as `parts`."""
    groups: list[list[Text]] = []
    for span in sorted(spans, key=lambda span: span.middle):
        if groups and span.level_with(groups[-1][0]):
            groups[-1].append(span)
        else:
            groups.append([span])
    return [join(sorted(group, key=lambda span: span.left), keep_parts=True) for group in groups]
