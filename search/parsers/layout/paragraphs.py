"""Joins lines into paragraphs, within a column and from one column or page to the next."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from search.parsers.layout.geometry import MAX_JUSTIFIED_GAP, Flow, Style, Table, Text, main_style
from search.text.language import FULL_WIDTH
from search.text.sentences import ends_sentence
from search.text.strings import BULLET, LEADER, NUMBERING

NEIGHBOURS = 4  # the lines above and below that show where a column's right edge is
MIN_WRAPPED_WIDTH = 12  # in font sizes
MAX_INTERRUPTIONS = 30  # captions, labels and footnotes between the halves of a paragraph

CAPTION = re.compile(r"(?:fig(?:ure|\.)?|table|[图表]) ?[\dIVX][\d.-]*(?:[.:：]|\s+[^\sa-z]|$)", re.IGNORECASE)


@dataclass
class Paragraph:
    page: int
    lines: list[Text]
    edge: float  # the right edge of the column at its last line
    is_inset: bool

    @property
    def style(self) -> Style:
        return self.lines[0].style


def paragraphs(flows: list[Flow], body: Style) -> list[Paragraph | Table]:
    pitches = _pitches(flows)
    usual = main_style(main_lines(flows))
    result: list[Paragraph | Table] = []
    unfinished: Paragraph | None = None
    unfinished_at, unfinished_flow = 0, None
    for flow in flows:
        for item in _within(flow, pitches, body):
            if len(result) > unfinished_at + MAX_INTERRUPTIONS or (unfinished and flow.page > unfinished.page + 2):
                unfinished = None
            if isinstance(item, Paragraph) and _is_running_text(item, usual):
                near = len(result) == unfinished_at and flow is not unfinished_flow
                if unfinished and _resumes(item, unfinished, near):
                    unfinished.lines += item.lines
                    unfinished.edge = item.edge
                    item = unfinished
                else:
                    result.append(item)
                unfinished = None if ends_sentence(item.lines[-1].text) else item
                unfinished_at, unfinished_flow = len(result), flow
            else:
                result.append(item)
    return result


def main_lines(flows: list[Flow]) -> list[Text]:
    return [item for flow in flows if not flow.is_inset for item in flow.items if isinstance(item, Text)]


def _pitches(flows: list[Flow]) -> dict[float, float]:
    """For each font size, the usual distance between two lines of a sentence."""
    counts: dict[float, Counter[int]] = defaultdict(Counter)
    for flow in flows:
        for above, line in pairwise(flow.items):
            if isinstance(above, Text) and isinstance(line, Text) and above.style.size == line.style.size:
                wraps = above.width > MIN_WRAPPED_WIDTH * line.style.size and not ends_sentence(above.text)
                if wraps and line.bottom - above.bottom < line.style.size * 3.2:
                    counts[line.style.size][round(line.bottom - above.bottom)] += 1
    return {size: count.most_common(1)[0][0] for size, count in counts.items()}


def _within(flow: Flow, pitches: dict[float, float], body: Style) -> Iterator[Paragraph | Table]:
    current: Paragraph | None = None
    for index, item in enumerate(flow.items):
        nearby = flow.items[max(index - NEIGHBOURS, 0) : index + NEIGHBOURS + 1]
        edge = max((line.right for line in nearby if isinstance(line, Text)), default=0)
        if current and isinstance(item, Text) and _continues(item, current, pitches, body):
            current.lines.append(item)
            current.edge = edge
            continue
        if current:
            yield current
        if isinstance(item, Text):
            current = Paragraph(flow.page, [item], edge, flow.is_inset)
        else:
            current = None
            yield item
    if current:
        yield current


def _continues(line: Text, paragraph: Paragraph, pitches: dict[float, float], body: Style) -> bool:
    above = paragraph.lines[-1]
    size, pitch = line.style.size, line.bottom - above.bottom
    ended = ends_sentence(above.text)
    mid_sentence = not ended and line.text[0].islower()
    if abs(size - above.style.size) > size * (0.2 if mid_sentence else 0.08) or LEADER.search(above.text):
        return False
    usual = max(pitches.get(size, size * 1.4), size)
    if pitch > (usual * 1.2 + 0.5 if ended else max(usual * 1.3, size * (2.4 if mid_sentence else 1.7))):
        return False
    if line.is_entry and not mid_sentence:
        return False
    if line.left > above.right or line.right < above.left:
        return False
    if is_code(line, body) and is_code(above, body):
        return True
    full = _is_full(paragraph, line)
    if BULLET.match(line.text) and not (full and not ended and line.text[0] in "-–+*" and not is_item(paragraph)):
        return False
    if NUMBERING.match(line.text) and (ended or not full or is_item(paragraph)):
        return False
    if size > body.size * 1.15 and line.style == above.style:
        return not ended or full
    if line.style[1:3] != above.style[1:3] and not (
        full and (mid_sentence or (len(paragraph.lines) > 1 and not ended))
    ):
        return False
    if mid_sentence:
        return full or above.width > max((paragraph.edge - above.left) * 0.6, size * MIN_WRAPPED_WIDTH)
    if any(part.left - before.right > size * MAX_JUSTIFIED_GAP for before, part in pairwise(above.parts)):
        return False
    shift = line.left - above.left
    hangs = len(paragraph.lines) == 1 and is_item(paragraph)
    if ended and ((shift > size * 0.7 and not hangs) or (shift < -size * 0.7 and len(paragraph.lines) > 1)):
        return False
    return full and above.width > size * MIN_WRAPPED_WIDTH


def _is_full(paragraph: Paragraph, line: Text) -> bool:
    """Whether the first word of `line` would not have fitted at the end of the paragraph."""
    word = 2 if FULL_WIDTH.search(line.text[:8]) else len(line.text.split()[0]) + 1
    above = paragraph.lines[-1]
    slack = line.style.size if ends_sentence(above.text) else max(line.style.size, above.width * 0.1)
    return above.right + line.width * word / len(line.text) + slack > paragraph.edge


def _is_running_text(paragraph: Paragraph, body: Style) -> bool:
    same_size = abs(paragraph.style.size - body.size) <= body.size * 0.05
    return same_size and not paragraph.is_inset and not CAPTION.match(paragraph.lines[0].text)


def _resumes(paragraph: Paragraph, unfinished: Paragraph, near: bool) -> bool:
    """Whether this is the rest of a sentence that a column's end, or a figure, broke off."""
    line, above = paragraph.lines[0], unfinished.lines[-1]
    if is_item(paragraph) or line.style.bold != above.style.bold or line.style.monospace != above.style.monospace:
        return False
    if above.width < line.style.size * MIN_WRAPPED_WIDTH or not _is_full(unfinished, line):
        return False
    if line.text[0].islower():
        return True
    indented = len(paragraph.lines) > 1 and line.left > paragraph.lines[1].left + line.style.size * 0.7
    is_prose = len(paragraph.lines) > 1 or ends_sentence(line.text)
    return near and is_prose and not indented and not LEADER.search(above.text)


def is_item(paragraph: Paragraph) -> bool:
    return bool(BULLET.match(paragraph.lines[0].text) or NUMBERING.match(paragraph.lines[0].text))


def is_code(line: Text, body: Style) -> bool:
    return line.style.monospace and not body.monospace
