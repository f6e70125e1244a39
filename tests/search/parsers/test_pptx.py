import io
import random

import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Inches

from search.parsers.decks.order import Box, reading_order
from search.parsers.formats import parse
from tests.search.parsers.builders import make_pptx, saved, strict, texts
from tests.search.parsers.office_builders import part, root, shape, slide_paragraph, slide_run, slides_file, unread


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


LINES = {
    "10⁶ of CO₂": ["10", slide_run("6", 'baseline="30000"'), " of CO", slide_run("2", 'baseline="-25%"')],
    "40 μm": ["40 ", slide_run("m", properties='<a:latin typeface="Symbol"/>'), "m"],
    "41 μm": ["41 ", slide_run("\uf06dm", properties='<a:sym typeface="Symbol"/>')],
    "60 days": [slide_run("30", 'strike="sngStrike"'), slide_run("60 days", 'strike="noStrike"')],
    "10 20": ["10", slide_run(" or ", 'strike="dblStrike"'), "20"],
    "12\n34": ["12", "<a:br/>", "34"],
    "Shown": ["Shown", slide_run("clear", properties="<a:noFill/>")],
}


@pytest.mark.parametrize("shown", LINES)
def test_a_line_reads_as_the_slide_shows_it(shown):
    data = slides_file(shape(slide_paragraph(*LINES[shown])))
    assert texts("a.pptx", data) == texts("a.pptx", strict(data)) == [shown]


def test_a_hidden_slide_stays_out_with_its_notes_and_keeps_its_number():
    presentation = pptx.Presentation(io.BytesIO(make_pptx(("Draft", "Old prices"), ("Prices", "New prices"))))
    presentation.slides[0].notes_slide.notes_text_frame.text = "Not for clients."
    presentation.slides[0].element.set("show", "0")
    parsed = parse("a.pptx", saved(presentation))
    assert (parsed.title, parsed.unread) == ("Prices", ())
    assert [(block.page, block.text) for block in parsed.blocks] == [(2, "Prices"), (2, "New prices")]


def test_a_hidden_shape_stays_out():
    data = slides_file(shape(slide_paragraph("Shown")) + shape(slide_paragraph("Not"), attributes='hidden="1"'))
    assert texts("a.pptx", data) == ["Shown"]


def test_a_shape_beside_its_slide_is_left_out_and_listed():
    presentation = pptx.Presentation(io.BytesIO(make_pptx(("Prices", ""))))
    presentation.slides[0].shapes.add_textbox(Inches(-3), 0, Inches(2), Inches(1)).text = "Spare"
    assert texts("a.pptx", saved(presentation)) == ["Prices"]
    assert unread("a.pptx", saved(presentation)) == ["Shapes outside their slide that were left out: 1."]


def test_comments_are_left_out_and_listed():
    comments = part("ppt/comments/comment1.xml", root("p:cmLst", "<p:cm><p:text>Sure?</p:text></p:cm>" * 2))
    data = slides_file((shape(slide_paragraph("Shown")), {"c": ("comments", comments)}))
    assert (texts("a.pptx", data), unread("a.pptx", data)) == (
        ["Shown"],
        ["Reviewers' comments that were left out: 2."],
    )


def test_steps_have_their_automatic_numbers():
    outer = '<a:pPr><a:buAutoNum type="arabicPeriod" startAt="3"/></a:pPr>'
    inner = '<a:pPr lvl="1"><a:buAutoNum type="alphaLcParenR"/></a:pPr>'
    steps = (slide_paragraph(level, "Go") for level in (outer, inner, inner, outer, inner))
    assert texts("a.pptx", slides_file(shape(*steps))) == ["3. Go", "a) Go", "b) Go", "4. Go", "a) Go"]


def test_each_column_of_a_comparison_follows_its_own_heading():
    presentation = pptx.Presentation()
    slide = presentation.slides.add_slide(presentation.slide_layouts.get_by_name("Comparison"))
    words = ["Prices", "Summer", "40 euros", "Winter", "25 euros"]
    for placeholder, text in zip(slide.placeholders, words, strict=True):
        placeholder.text = text
    assert texts("a.pptx", saved(presentation)) == words


@pytest.mark.parametrize("seed", range(10))
def test_a_grid_of_boxes_is_read_by_rows_though_they_are_a_little_out_of_line(seed):
    chance = random.Random(seed)
    grid = [
        Box(Inches(row + chance.uniform(0, 0.05)), Inches(3 * column), Inches(0.8), Inches(2))
        for row in range(4)
        for column in range(3)
    ]
    stored = chance.sample(grid, len(grid))
    assert [stored[index] for index in reading_order(stored)] == grid
