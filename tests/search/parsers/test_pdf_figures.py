"""A PDF's figures read as the page shows them."""

import io
import unicodedata

import pytest
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph, SimpleDocTemplate

from search.parsers.formats import parse
from tests.search.parsers.builders import Pdf, texts
from tests.search.parsers.pdf_builders import make_raw_pdf, mapped_font


def typeset(markup):
    SimpleDocTemplate(stream := io.BytesIO()).build([Paragraph(markup, ParagraphStyle("body", fontSize=11))])
    return stream.getvalue()


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("Up to 10<super>6</super> cells grow.", "Up to 10⁶ cells grow."),
        ("Dilute to 10<super>-3</super> first.", "Dilute to 10⁻³ first."),
        ("It grows as 2<super>0.5</super> does.", "It grows as 2^(0.5) does."),
        ("There are 2<super>n</super> ways.", "There are 2^(n) ways."),
        ("The hall has 40 m<super>2</super> of floor.", "The hall has 40 m² of floor."),
        ("Add H<sub>2</sub>O to the mix.", "Add H₂O to the mix."),
        ("The fee is 250<super>1</super> a year.", "The fee is 250¹ a year."),
        ("It is due on the 21<super>st</super> of May.", "It is due on the 21st of May."),
        ("Use a 1<super>3</super>/<sub>4</sub> inch pipe.", "Use a 1 3/4 inch pipe."),
    ],
)
def test_raised_and_lowered_figures_stay_apart(markup, text):
    assert texts("a.pdf", typeset(markup)) == [text]


def test_a_power_in_a_table_stays_in_its_cell():
    pdf = Pdf().table([["Sample", "Count"], ["Milk", "10"], ["Water", "25"]]).lines(["6"], x=207.2, y=177, size=7)
    assert texts("a.pdf", pdf.data()) == ["Sample: Milk; Count: 10⁶", "Sample: Water; Count: 25"]


def test_a_stacked_fraction_keeps_its_bar():
    pdf = Pdf().lines(["Use a pipe of 1"]).lines(["3"], x=141, y=145.5, size=7).lines(["4"], x=141, y=154, size=7)
    pdf.lines(["inches."], x=149).canvas.line(140.5, 645, 145.5, 645)
    assert texts("a.pdf", pdf.data()) == ["Use a pipe of 1 3/4 inches."]


@pytest.mark.parametrize(
    "font", ["<< /Type /Font /Subtype /Type1 /BaseFont /Symbol >>", mapped_font("Symbol", {"m": "\uf06d"})]
)
def test_a_symbol_font_gives_its_greek(font):
    data = make_raw_pdf("BT /F1 11 Tf 72 700 Td (A mesh of 40 ) Tj /F2 11 Tf (m) Tj /F1 11 Tf (m is fine.) Tj ET", font)
    assert [unicodedata.normalize("NFKC", text) for text in texts("a.pdf", data)] == ["A mesh of 40 \u03bcm is fine."]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("Pay within <strike>30</strike>60 days.", "Pay within 60 days."),
        ("Pay within 60<strike>30</strike> days.", "Pay within 60 days."),
        ("Pay <strike>in cash and</strike> within 60 days.", "Pay within 60 days."),
        ("Pay within <u>60</u> days.", "Pay within 60 days."),
    ],
)
def test_struck_text_is_left_out(markup, text):
    assert texts("a.pdf", typeset(markup)) == [text]


def test_a_reviewer_may_strike_text_too():
    strike = "<< /Subtype /StrikeOut /Rect [121 697 132 709] >>"
    data = make_raw_pdf("BT /F1 10 Tf 72 700 Td (Pay within 3060 days.) Tj ET", annotations=[strike])
    assert texts("a.pdf", data) == ["Pay within 60 days."]


def test_a_named_ligature_is_its_letters():
    font = "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding << /Differences [1 /fi /fl] >> >>"
    data = make_raw_pdf(r"BT /F2 11 Tf 72 700 Td (The of\001ce is on the top \002oor.) Tj ET", font)
    assert texts("a.pdf", data) == ["The office is on the top floor."]


def test_an_unmapped_ligature_is_read_off_the_page():
    font = mapped_font("Helvetica", {"\xae": "\ue001"})
    parsed = parse("a.pdf", make_raw_pdf(r"BT /F2 11 Tf 72 700 Td (The of\256ce opens at nine.) Tj ET", font))
    assert ([block.text for block in parsed.blocks], parsed.unread) == (["The office opens at nine."], ())


def test_a_glyph_that_cannot_be_read_is_marked_and_listed():
    parsed = parse("a.pdf", make_raw_pdf(r"BT /F1 11 Tf 72 700 Td (The fee is 4\0015 euros.) Tj ET"))
    assert [block.text for block in parsed.blocks] == ["The fee is 4�5 euros."]
    assert [message.values for message in parsed.unread] == [{"pages": "1"}]


@pytest.mark.parametrize("ligature", ["لا", "\ufefb"])
def test_an_arabic_ligature_keeps_its_order(ligature):
    font = mapped_font("Helvetica", {"a": "م", "b": ligature, "c": "س", "d": "ن", "e": "ع"})
    assert texts("a.pdf", make_raw_pdf("BT /F2 11 Tf 72 700 Td (abc 40 de) Tj ET", font)) == ["عن 40 سلام"]
