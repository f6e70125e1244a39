"""PowerPoint slides: each one's title, its shapes from top to bottom, then its notes."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape

from search.core.blocks import Block, Parsed
from search.parsers.archives import office_properties, open_archive
from search.parsers.tables import CAPTION_LEVEL, Row, table_blocks
from search.parsers.titles import choose_title
from search.text.strings import clean, unwrap

FURNITURE = {PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.HEADER, PP_PLACEHOLDER.SLIDE_NUMBER}
BULLETED = {PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT}


def parse(data: bytes) -> Parsed:
    title, date = office_properties(open_archive(data))
    blocks = []
    for page, slide in enumerate(Presentation(io.BytesIO(data)).slides, 1):
        heading = slide.shapes.title
        if heading is not None and heading.has_text_frame and heading.text.strip():
            blocks.append(Block("heading", unwrap(clean(heading.text).split("\n")), 1, page))
        blocks.extend(_shapes((shape for shape in slide.shapes if shape != heading), page))
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) is not None:
            blocks.extend(Block("text", paragraph.text, page=page) for paragraph in notes.paragraphs)
    return Parsed(blocks, choose_title(title, [block for block in blocks if block.page == 1]), date)


def _shapes(shapes: Iterable[Any], page: int) -> Iterator[Block]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        role = shape.placeholder_format.type if shape.is_placeholder else None
        if isinstance(shape, GroupShape):
            yield from _shapes(shape.shapes, page)
        elif getattr(shape, "has_table", False):
            yield from _table(shape.table, page)
        elif getattr(shape, "has_chart", False):
            yield from _chart(shape.chart.element, page)
        elif shape.has_text_frame and role not in FURNITURE:
            paragraphs = [paragraph for paragraph in shape.text_frame.paragraphs if paragraph.text.strip()]
            for paragraph in paragraphs:
                is_item = paragraph.level > 0 or (role in BULLETED and len(paragraphs) > 1)
                yield Block("item" if is_item else "text", paragraph.text, page=page)


def _table(table: Any, page: int) -> list[Block]:
    grid = [[cell.text for cell in row.cells] for row in table.rows]
    for top, row in enumerate(table.rows):
        for left, cell in enumerate(row.cells):
            if cell.is_merge_origin:
                for cells in grid[top : top + cell.span_height]:
                    merged = range(left, min(left + cell.span_width, len(cells)))
                    cells[left : merged.stop] = [cell.text if column == left else None for column in merged]
    return table_blocks([Row(cells, page) for cells in grid], expect_header=table.first_row)


def _chart(chart: Any, page: int) -> Iterator[Block]:
    """A chart's title and its data, read from the XML because python-pptx knows only some types of chart."""
    yield Block("heading", "".join(chart.xpath("c:chart/c:title//a:t/text()")), CAPTION_LEVEL, page)
    series = chart.xpath(".//c:ser[c:cat]")
    if not series:
        return
    names = [one.findtext("{*}tx//{*}v", "") for one in series]
    values = [_points(one, "val") for one in series]
    rows = [
        Row([category, *(column.get(index, "") for column in values)], page)
        for index, category in _points(series[0], "cat").items()
    ]
    yield from table_blocks([Row(["", *names], page, is_header=True), *rows])


def _points(series: Any, axis: str) -> dict[str, str]:
    return {point.get("idx"): point.findtext("{*}v", "") for point in series.iterfind(f"{{*}}{axis}//{{*}}pt")}
