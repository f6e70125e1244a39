import datetime

import pypdfium2 as pdfium
import pytest

from search.messages import Problem
from search.parsers.formats import parse
from tests.search.parsers.builders import CHINESE_FONT, Pdf, make_pdf, read, saved, texts

LEFT = [
    "The harbour opens at dawn and the first boats",
    "leave before the fog has lifted from the water,",
    "so that they reach the fishing banks well ahead",
    "of the tide, which turns at noon and then carries",
]
RIGHT = [
    "them home again with very little need of fuel or",
    "sail, while the crews sort the catch on the deck",
    "and mend whatever the morning has torn from",
    "their nets.",
]
TABLE = [["City", "Staff", "Opened"], ["Oslo", "55", "May"], ["Lima", "7", "June"]]
ROWS = ["City: Oslo; Staff: 55; Opened: May", "City: Lima; Staff: 7; Opened: June"]


def test_columns_under_a_wide_title_are_read_in_turn():
    title = "A Day in the Life of a Northern Harbour"
    pdf = Pdf().lines(RIGHT, x=320).lines(LEFT).lines([title], y=100, size=20)
    assert read("a.pdf", pdf.data()) == [("heading", title), ("text", " ".join(LEFT + RIGHT))]


def test_columns_drawn_line_by_line_are_not_interleaved():
    pdf = Pdf()
    for index, (left, right) in enumerate(zip(LEFT, RIGHT, strict=True)):
        pdf.lines([left], y=150 + 12 * index).lines([right], x=320, y=150 + 12 * index)
    assert texts("a.pdf", pdf.data()) == [" ".join(LEFT + RIGHT)]


def test_a_sentence_runs_over_a_footnote_and_a_page_break():
    pdf = Pdf().lines(LEFT).lines(["Tides vary."], y=600, size=7).next_page().lines(RIGHT)
    blocks = parse("a.pdf", pdf.data()).blocks
    assert [(block.text, block.page) for block in blocks] == [(" ".join(LEFT + RIGHT), 1), ("Tides vary.", 1)]


def test_a_turned_page_reads_like_an_upright_one():
    pdf = Pdf()
    pdf.canvas.translate(792, 0)
    pdf.canvas.rotate(90)
    assert texts("a.pdf", pdf.lines(RIGHT, y=400).data()) == [" ".join(RIGHT)]


def test_a_slanted_watermark_is_dropped():
    pdf = Pdf().lines(RIGHT)
    pdf.canvas.rotate(45)
    assert texts("a.pdf", pdf.lines(["DRAFT"], x=400, y=700, size=60).data()) == [" ".join(RIGHT)]


def test_hyphens_go_from_broken_words_and_stay_in_compounds():
    lines = [
        "A self-locking nut holds even under heavy vibra-",
        "tion, and that is why the wheel has its own self-",
        "locking nut.",
    ]
    assert texts("a.pdf", Pdf().lines(lines).data()) == [
        "A self-locking nut holds even under heavy vibration, and that is why the wheel has its own self-locking nut."
    ]


def test_chinese_lines_join_without_spaces():
    lines = ["公司董事会保证季度报告内容的真实、准", "确、完整，不存在虚假记载。"]
    assert texts("a.pdf", Pdf().lines(lines, font=CHINESE_FONT).data()) == ["".join(lines)]


def test_widely_justified_words_stay_in_their_sentence():
    pdf = Pdf().lines(LEFT[:1])
    pdf.canvas.drawString(72, 630, "leave before sunrise with", wordSpace=30)
    pdf.lines(["their nets."], y=174)
    assert texts("a.pdf", pdf.data()) == [LEFT[0] + " leave before sunrise with their nets."]


def test_headings_rank_by_size_and_weight_and_lists_become_items():
    pdf = Pdf().lines(["Harbours"], y=100, size=18).lines(["Tides"], y=130, font="Helvetica-Bold").lines(RIGHT)
    parsed = parse("a.pdf", pdf.lines(["• Cod", "• Herring"], y=220).data())
    assert parsed.title == "Harbours"
    assert [(block.kind, block.level) for block in parsed.blocks[:3]] == [("heading", 1), ("heading", 2), ("text", 0)]
    assert [(block.kind, block.text) for block in parsed.blocks[3:]] == [("item", "Cod"), ("item", "Herring")]


def test_running_headers_and_page_numbers_are_dropped():
    bodies = ["Cod is up.", "Herring is down.", "Crab is level."]
    pdf = Pdf()
    for number, body in enumerate(bodies, 41):
        pdf.lines(["Annual report 2024"], y=40).lines([body]).lines([f"Harbour Ltd | {number}"], y=760).next_page()
    blocks = parse("a.pdf", pdf.data()).blocks
    assert [(block.page, block.text) for block in blocks] == list(enumerate(bodies, 1))


@pytest.mark.parametrize("options", [{}, {"sides": False}, {"ruled": False}])
def test_tables_become_rows_between_their_paragraphs(options):
    pdf = Pdf().lines(["The offices that the company has opened so far are these."], y=130).table(TABLE, **options)
    blocks = read("a.pdf", pdf.lines(["More will follow."], y=240).data())
    assert blocks[1:] == [("row", ROWS[0]), ("row", ROWS[1]), ("text", "More will follow.")]


@pytest.mark.parametrize("repeated", [[], TABLE[:1]])
def test_a_header_carries_over_a_page_break(repeated):
    pdf = Pdf().table(TABLE[:2], y=700).next_page().table(repeated + TABLE[2:], y=50)
    assert [(block.page, block.text) for block in parse("a.pdf", pdf.data()).blocks] == list(enumerate(ROWS, 1))


def test_rows_with_no_rule_between_them_stay_apart():
    pdf = Pdf().table(TABLE, ruled=False)
    pdf.canvas.grid([72, 192, 312, 432], [642, 624, 588])
    assert texts("a.pdf", pdf.data()) == ROWS


@pytest.mark.parametrize("ruled", [True, False])
@pytest.mark.parametrize("angle", [90, -90])
def test_a_sideways_table_under_upright_text_keeps_its_rows(angle, ruled):
    pdf = Pdf().lines(RIGHT, y=60)
    pdf.canvas.translate(306, 396)
    pdf.canvas.rotate(angle)
    pdf.canvas.translate(-306, -620)
    assert texts("a.pdf", pdf.table(TABLE, ruled=ruled).data()) == [" ".join(RIGHT), *ROWS]


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_a_table_keeps_its_rows_however_a_viewer_turns_the_page(rotation):
    document = pdfium.PdfDocument(Pdf().table(TABLE).data())
    document[0].set_rotation(rotation)
    assert texts("a.pdf", saved(document)) == ROWS


@pytest.mark.parametrize("ruled", [True, False])
def test_an_invoice_keeps_its_lines_apart_when_a_description_wraps(ruled):
    lines = [
        ["Description", "Quantity", "Amount"],
        ["Mooring rope, braided,", "2", "$84.00"],
        ["in lengths of ten metres", "", ""],
        ["Fender", "4", "$120.00"],
        ["Shackle", "10", "$35.50"],
    ]
    pdf = Pdf().table(lines, ruled=False)
    if ruled:
        pdf.canvas.grid([72, 192, 312, 432], [642, 624, 400])
    assert texts("a.pdf", pdf.data()) == [
        "Description: Mooring rope, braided, in lengths of ten metres; Quantity: 2; Amount: $84.00",
        "Description: Fender; Quantity: 4; Amount: $120.00",
        "Description: Shackle; Quantity: 10; Amount: $35.50",
    ]


@pytest.mark.parametrize("first", [1, 98])
@pytest.mark.parametrize("x", [40, 400])
def test_line_numbers_are_no_column_and_no_figures(x, first):
    pdf = Pdf().lines(LEFT + RIGHT).lines([str(first + line) for line in range(8)], x=x)
    assert read("a.pdf", pdf.data()) == [("text", " ".join(LEFT + RIGHT))]


def test_a_transcript_is_no_table():
    speech = ["How many boats left?", "About 12.", "And when?", "At dawn."]
    pdf = Pdf().lines(["1", "2", "3", "4"], x=40).lines(["Q.", "A.", "Q.", "A."]).lines(speech, x=110)
    blocks = read("a.pdf", pdf.data())
    assert " ".join(text for _, text in blocks) == "Q. How many boats left? A. About 12. Q. And when? A. At dawn."
    assert "row" not in dict(blocks)


@pytest.mark.parametrize("framed", [False, True])
def test_a_double_spaced_transcript_keeps_the_answer_that_opens_each_page(framed):
    pdf, spoken = Pdf(), []
    for page in range(3):
        for line in range(24):
            spoken.append(f"Q. Did boat {page}{line} leave?" if line % 2 else "A. Yes.")
            pdf.lines([str(line + 1)], y=80 + 24 * line).lines(spoken[-1:], x=110, y=80 + 24 * line)
        if framed:
            pdf.canvas.grid([60, 95, 560], [60, 740])
        pdf.next_page()
    assert " ".join(texts("a.pdf", pdf.data())) == " ".join(spoken)


def test_numbered_lines_of_an_invoice_are_no_transcript():
    pdf = Pdf().table([["No.", "Item"], ["1", "Rope"], ["2", "Fender"], ["3", "Shackle"]], ruled=False)
    pdf.canvas.grid([72, 192, 312], [642, 624, 400])
    assert texts("a.pdf", pdf.data()) == ["No.: 1; Item: Rope", "No.: 2; Item: Fender", "No.: 3; Item: Shackle"]


def test_the_numbers_of_a_table_s_rows_are_kept():
    pdf = Pdf().table([["No.", "City"], ["1", "Oslo"], ["2", "Lima"], ["3", "Rome"]], ruled=False)
    assert texts("a.pdf", pdf.data()) == ["No.: 1; City: Oslo", "No.: 2; City: Lima", "No.: 3; City: Rome"]


def test_attached_files_are_listed_as_unread():
    document = pdfium.PdfDocument(make_pdf("See the attached list."))
    document.new_attachment("list.txt").set_data(b"Cod")
    assert [message.values for message in parse("a.pdf", saved(document)).unread] == [{"count": 1}]


def test_rules_between_columns_make_no_table():
    pdf = Pdf().lines(LEFT * 7).lines(LEFT * 7 + RIGHT, x=320)
    pdf.canvas.grid([60, 310, 560], [200, 660])
    assert read("a.pdf", pdf.data()) == [("text", " ".join(LEFT * 14 + RIGHT))]


def test_a_frame_around_text_is_no_table():
    pdf = Pdf().lines(RIGHT)
    pdf.canvas.rect(60, 580, 300, 80)
    assert read("a.pdf", pdf.data()) == [("text", " ".join(RIGHT))]


@pytest.mark.parametrize(
    ("stated", "title"), [("Har\0bour", "Harbour"), ("Microsoft Word - x.doc", ""), ("untitled", "")]
)
def test_metadata(stated, title):
    parsed = parse("a.pdf", make_pdf("Hello.", title=stated))
    assert (parsed.title, parsed.date) == (title, datetime.date(2000, 1, 1))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (make_pdf(""), "has no text"),
        (make_pdf("Secret.", encrypt="password"), "encrypted"),
        (make_pdf("Hello.")[:500], "truncated"),
        (b"", "empty"),
        (b"<html>Not found</html>", "not really a .pdf"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_failure_names_its_cause(data, cause):
    with pytest.raises(Problem, match=cause):
        parse("a.pdf", data)
