"""Names each paragraph's kind, and joins tables that run over page breaks."""

import re
from itertools import pairwise

from search.core.blocks import Block
from search.parsers.layout.geometry import Flow, Style, Table, Text, main_style
from search.parsers.layout.hyphens import Dehyphenator
from search.parsers.layout.paragraphs import CAPTION, Paragraph, is_code, is_item, main_lines, paragraphs
from search.parsers.tables import CAPTION_LEVEL, starts_table, table_blocks
from search.text.strings import BULLET, LEADER

MAX_HEADING_CHARS = 200
MAX_BODY_SIZE_HEADING_CHARS = 90
MIN_BODY_SHARE = 0.2
EDGE_TOLERANCE = 4

_SECTION = re.compile(
    r"(?:[IVX]{1,4}\.|\d{1,2}\.?) *[A-Z][A-Z ,&-]{4,}$|第[\d一二三四五六七八九十]+[章节]|[一二三四五六七八九十]+、"
)
_SECTION_NUMBER = re.compile(r"\d{1,2}((?:\.\d{1,2})*)\.?\s")


def to_blocks(flows: list[Flow]) -> list[Block]:
    lines = [item for flow in flows for item in flow.items if isinstance(item, Text)]
    body = _body_style(main_lines(flows))
    dehyphenator = Dehyphenator(line.text for line in lines)
    items = _join_tables(paragraphs(flows, body))
    texts = {
        id(item): dehyphenator.join([line.text for line in item.lines]) for item in items if isinstance(item, Paragraph)
    }
    ranks = {
        id(item): _rank(item.style, texts[id(item)])
        for item, following in pairwise([*items, None])
        if isinstance(item, Paragraph) and _is_heading(item, texts[id(item)], following, body)
    }
    levels = {rank: min(level, CAPTION_LEVEL - 1) for level, rank in enumerate(sorted(set(ranks.values())), 1)}
    blocks = []
    for item in items:
        if isinstance(item, Table):
            blocks += table_blocks(item.rows)
            continue
        text = texts[id(item)]
        if id(item) in ranks:
            blocks.append(Block("heading", text, levels[ranks[id(item)]], item.page))
        elif len(item.lines) > 1 and all(is_code(line, body) for line in item.lines):
            blocks.append(Block("code", "\n".join(line.text for line in item.lines), page=item.page))
        elif any(map(str.isalnum, text)):
            text = LEADER.sub(" … ", text)
            bullet = BULLET.match(text)
            blocks.append(
                Block("item" if is_item(item) else "text", text[bullet.end() if bullet else 0 :], page=item.page)
            )
    return blocks


def _body_style(lines: list[Text]) -> Style:
    """The largest type that much of the text is in, so that plenty of small print does not make the rest headings."""
    usual = main_style(lines)
    larger = [line for line in lines if usual.size < line.style.size <= usual.size * 1.5 and not line.style.bold]
    common = sum(len(line.text) for line in larger) > sum(len(line.text) for line in lines) * MIN_BODY_SHARE
    return main_style(larger) if common else usual


def _is_heading(paragraph: Paragraph, text: str, following: Paragraph | Table | None, body: Style) -> bool:
    style = paragraph.style
    if paragraph.is_inset or len(text) > MAX_HEADING_CHARS or sum(map(str.isalpha, text)) < 2:
        return False
    if text.endswith(tuple(".,;。，；")) or CAPTION.match(text) or BULLET.match(text) or LEADER.search(text):
        return False
    if style.size > body.size * 1.15:
        return len(paragraph.lines) <= 4
    if style.size < body.size * 0.65 or len(text) > MAX_BODY_SIZE_HEADING_CHARS or len(paragraph.lines) > 2:
        return False
    if text[0].islower():
        return False
    if _SECTION.match(text) and len(paragraph.lines) == 1 and not re.search(r"[，：]|\d$", text):
        return True
    leads_prose = isinstance(following, Paragraph) and len(following.lines) > 1 and not following.style.italic
    if leads_prose and re.fullmatch(r"[A-Z][A-Z &-]{5,}|\d\d?(?:\.\d\d?)+ [A-Z][^:]{2,50}", text):
        return True
    if style.size < body.size * 0.95:
        return False
    emboldened = style.bold and not body.bold and (following is not None or is_item(paragraph))
    return emboldened or (style.italic and not body.italic and leads_prose and "@" not in text)


def _rank(style: Style, text: str) -> tuple[float, bool, int]:
    """Sorts headings from the highest level to the lowest."""
    number = _SECTION_NUMBER.match(text)
    return -round(style.size), style.italic, number[1].count(".") if number else 0


def _join_tables(items: list[Paragraph | Table]) -> list[Paragraph | Table]:
    joined: list[Paragraph | Table] = []
    for item in items:
        if joined and isinstance(item, Table) and isinstance(joined[-1], Table) and _carries_on(item, joined[-1]):
            joined[-1].rows += item.rows
            joined[-1].edges = item.edges
        else:
            joined.append(item)
    return joined


def _carries_on(table: Table, before: Table) -> bool:
    first, last = table.rows[0], before.rows[-1]
    if first.page == last.page or len(first.cells) != len(last.cells):
        return False
    shifts = [x - other for x, other in zip(table.edges, before.edges, strict=False)] or [0]
    if max(shifts) - min(shifts) > EDGE_TOLERANCE and len(first.cells) < 4:
        return False
    return any(first.filled == row.filled for row in before.rows[:3]) or not starts_table(first, last)
