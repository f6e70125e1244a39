import io

import pptx
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from search.parsers.formats import parse
from tests.search.parsers.builders import make_pptx, saved


def test_slides_with_groups_tables_charts_and_notes():
    presentation = pptx.Presentation(io.BytesIO(make_pptx(("Plans", "Hire\nGrow"), ("Offices", ""))))
    slide = presentation.slides[1]
    table = slide.shapes.add_table(2, 2, 0, 2000, 900, 900).table
    for cell, text in zip(table.iter_cells(), ["City", "Staff", "Oslo", "55"], strict=True):
        cell.text = text
    slide.shapes.add_group_shape().shapes.add_textbox(0, 1000, 900, 900).text = "In a group"
    chart = CategoryChartData()
    chart.categories = ["Lima"]
    chart.add_series("Sales", [12])
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 3000, 900, 900, chart)
    slide.notes_slide.notes_text_frame.text = "Speak slowly."
    parsed = parse("a.pptx", saved(presentation))
    assert parsed.title == "Plans"
    assert [(block.page, block.kind, block.text) for block in parsed.blocks] == [
        (1, "heading", "Plans"),
        (1, "item", "Hire"),
        (1, "item", "Grow"),
        (2, "heading", "Offices"),
        (2, "text", "In a group"),
        (2, "row", "City: Oslo; Staff: 55"),
        (2, "row", "Lima; Sales: 12"),
        (2, "text", "Speak slowly."),
    ]
