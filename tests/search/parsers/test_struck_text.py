"""Struck-out text is left out by one rule, whatever the format."""

import struct

import pytest

from search.parsers.typography.runs import Run, shown_text
from tests.search.parsers import office_builders as office
from tests.search.parsers import test_doc as doc
from tests.search.parsers import test_opendocument as odf
from tests.search.parsers import test_ppt as ppt
from tests.search.parsers import workbook_builders as workbooks
from tests.search.parsers.builders import make_epub, texts
from tests.search.parsers.test_pdf_figures import typeset


def _ppt(*pieces):
    spans = b"".join(struct.pack("<IIH", len(piece), 0x100, 0x100 * (at == 1)) for at, piece in enumerate(pieces))
    text = "".join(pieces)
    return ppt.one_slide(ppt.shape(ppt.text(text, style=struct.pack("<IHI", len(text) + 1, 0, 0) + spans)))


def _workbook(save):
    return lambda a, b, c: save(workbooks.Sheet([[[(a, "plain"), (b, "struck"), (c, "plain")]]]))


# Each takes the text before, the struck-out text, and the text after.
FILES = {
    "doc": lambda a, b, c: doc.word_file(a, (b, doc.STRUCK), f"{c}\r"),
    "docx": lambda a, b, c: office.word_file(office.paragraph(a, office.run(b, "<w:strike/>"), c)),
    "epub": lambda a, b, c: make_epub(f'<p>{a}<span style="text-decoration: line-through">{b}</span>{c}</p>'),
    "html": "<p><b>{}</b><s>{}</s><i>{}</i></p>".format,
    "md": "{}<del>{}</del>{}".format,
    "odp": lambda a, b, c: odf.document(
        f"<draw:page>{odf.box(a + odf.span('struck', b) + c)}</draw:page>", "presentation"
    ),
    "ods": _workbook(workbooks.ods),
    "odt": lambda a, b, c: odf.document(odf.p(a + odf.span("struck", b) + c)),
    "ppt": _ppt,
    "pptx": lambda a, b, c: office.slides_file(
        office.shape(office.slide_paragraph(a, office.slide_run(b, 'strike="sngStrike"'), c))
    ),
    "rtf": r"{{\rtf1 {}{{\strike {}}}{}}}".format,
    "xls": _workbook(workbooks.xls),
    "xlsx": _workbook(workbooks.xlsx),
    "xml": "<note>{}<del>{}</del>{}</note>".format,
}
FIGURES = [
    (("Lot 12", "old", "60"), "Lot 12 60"),
    (("Lot 12.", "old", "60"), "Lot 12. 60"),
    (("Lot 12", "old", ",600"), "Lot 12 ,600"),
]
WORDS = [
    (("The colo", "u", "r red"), "The color red"),
    (("It costs $", "30", "60"), "It costs $60"),
    (("Pay cash", " or card ", "today"), "Pay cash today"),
    (("Pay 60", " or 30", ". Thanks"), "Pay 60. Thanks"),
]


@pytest.mark.parametrize("suffix", FILES)
@pytest.mark.parametrize(("pieces", "text"), FIGURES + WORDS)
def test_a_gap_is_left_only_between_figures_or_words(suffix, pieces, text):
    (found,) = texts(f"a.{suffix}", FILES[suffix](*pieces))
    assert found.removeprefix("note: ") == text


@pytest.mark.parametrize(("pieces", "text"), FIGURES)
def test_a_pdf_keeps_figures_apart(pieces, text):
    assert texts("a.pdf", typeset("{}<strike>{}</strike>{}".format(*pieces))) == [text]


@pytest.mark.parametrize(
    ("name", "source", "text"),
    [
        ("a.md", "Lot 12~~old~~60", "Lot 12 60"),
        ("a.html", "<p>Lot 12<s>old</s><s>er</s>60</p>", "Lot 12 60"),
        ("a.html", "<p>10<sup><s>5</s>6</sup> cells</p>", "10⁶ cells"),
        ("a.html", "<p>Lot 12<span hidden>old</span>60</p>", "Lot 1260"),
        ("a.rtf", r"{\rtf1 10{\super {\strike 5}6} cells}", "10⁶ cells"),
        ("a.rtf", r"{\rtf1 Lot 12{\v old}{\deleted er}60}", "Lot 1260"),
    ],
)
def test_only_what_stands_between_two_figures_parts_them(name, source, text):
    assert texts(name, source) == [text]


def test_a_figure_is_found_however_its_runs_are_cut():
    old = Run("old", struck=True)
    assert shown_text([Run("12"), Run("."), old, Run(""), old, Run("6")]) == "12. 6"
    assert shown_text([Run("12"), old, Run("."), old, Run("6")]) == "12. 6"


def test_figures_in_an_equation_stay_apart():
    runs = [("12", ""), ("3", "<w:strike/>"), ("60", "")]
    equation = "".join(f"<m:r><w:rPr>{look}</w:rPr><m:t>{text}</m:t></m:r>" for text, look in runs)
    assert texts("a.docx", office.word_file(office.paragraph(f"<m:oMath>{equation}</m:oMath>"))) == ["12 60"]
