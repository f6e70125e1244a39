"""Reading order: cuts a page into stretches of single columns."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from statistics import median

from search.parsers.layout.aligned import with_tables
from search.parsers.layout.figures import is_figure
from search.parsers.layout.geometry import Box, Flow, Page, Table, Text, bounds, to_lines

MAX_CUTS = 5  # inside one another
GUTTERS_TRIED = 8
MIN_PROSE_WIDTH = 11  # in font sizes

Items = list[Text | Table]


def flows(page: Page) -> list[Flow]:
    result = list(_flows([*page.spans, *page.tables], page.number))
    for inset in page.insets:
        at = _make_room(result, inset.place) if inset.place else len(result)
        result[at:at] = [replace(flow, is_inset=True) for flow in _flows([*inset.spans], page.number)]
    return result


def _flows(contents: Items, page: int) -> Iterator[Flow]:
    for region in _regions(contents, MAX_CUTS):
        lines = to_lines(item for item in region if isinstance(item, Text))
        items: Items = [*lines, *(item for item in region if isinstance(item, Table))]
        items.sort(key=lambda item: item.middle)
        yield Flow(page, list(with_tables(items, page)))


def _make_room(flows: list[Flow], place: Box) -> int:
    """Where an inset goes among the flows. If it fills a gap in a column, that column's flow is cut there."""
    for at, flow in enumerate(flows):
        if flow.is_inset or not bounds(flow.items).overlaps(place):
            continue
        for index, (above, below) in enumerate(pairwise(flow.items), 1):
            if above.middle < place.top and place.bottom < below.middle:
                flows[at : at + 1] = [Flow(flow.page, flow.items[:index]), Flow(flow.page, flow.items[index:])]
                return at + 1
    return len(flows)


def _regions(items: Items, cuts: int) -> Iterator[Items]:
    """Cut at the gutter that puts the most into columns, then cut each piece likewise."""
    starts = Counter(round(item.left) for item in items)
    gutters = [left - 2 for left, count in starts.most_common(GUTTERS_TRIED) if count > 1] if cuts else []
    score, pieces = max((_cut(items, x) for x in gutters), key=lambda cut: cut[0], default=(0, []))
    if score:
        for piece in pieces:
            yield from _regions(piece, cuts - 1)
    elif items:
        yield items


def _cut(items: Items, x: float) -> tuple[int, list[Items]]:
    """How many items stand in columns on either side of `x`, and the pieces in reading order."""
    score = 0
    pieces: list[Items] = [[]]
    for band in _bands(items, x):
        left = [item for item in band if item.right <= x]
        right = [item for item in band if item.left >= x]
        if len(left) + len(right) == len(band) and _are_columns(left, right):
            score += len(band)
            pieces += [left, right, []]
        else:
            pieces[-1] += band
    return score, pieces


def _bands(items: Items, x: float) -> Iterator[Items]:
    """From top to bottom, the rows that something crosses `x` in, and the stretches between them."""
    crossing = sorted((item for item in items if item.left < x < item.right), key=lambda item: item.top)
    others = sorted((item for item in items if not item.left < x < item.right), key=lambda item: -item.middle)
    for bar in crossing:
        above: Items = []
        beside: Items = [bar]
        while others and others[-1].middle < bar.bottom:
            (above if others[-1].middle < bar.top else beside).append(others.pop())
        yield from (above, beside)
    yield others


def _are_columns(left: Items, right: Items) -> bool:
    """Tell columns from the cells of a table, which are short and are drawn row by row."""
    fewest = min(len(left), len(right))
    if not fewest or max(len(left), len(right)) < 2:
        return False
    tops, bottoms = zip(
        *((min(i.top for i in side), max(i.bottom for i in side)) for side in (left, right)), strict=True
    )
    if max(tops) >= min(bottoms):
        return False
    for side in (left, right):
        if (
            sum(isinstance(item, Text) and (len(item.text) < 3 or is_figure(item.text)) for item in side)
            > len(side) * 0.7
        ):
            return False
    drawn = sorted([*((item.order, 0) for item in left), *((item.order, 1) for item in right)])
    switches = sum(before[1] != after[1] for before, after in pairwise(drawn))
    if switches <= max(1, fewest / 3) and not _reads_across(left, right):
        return fewest > 1 or max(bottoms) - min(tops) > 50 or any(isinstance(i, Table) for i in (*left, *right))
    return fewest >= 3 and _is_prose(left) and _is_prose(right)


def _reads_across(left: Items, right: Items) -> bool:
    """Whether the file goes from the last of the left side straight on along the same line."""
    last, first = max(left, key=lambda item: item.order), min(right, key=lambda item: item.order)
    return isinstance(last, Text) and isinstance(first, Text) and last.level_with(first)


def _is_prose(items: Items) -> bool:
    texts = [item for item in items if isinstance(item, Text)]
    if not texts or median(text.width / text.style.size for text in texts) < MIN_PROSE_WIDTH:
        return False
    return sum(not (text.text[0].isupper() or text.text[0].isdigit()) for text in texts) > len(texts) / 3
