import random

import pytest

from tests.search.parsers.builders import strict, texts
from tests.search.parsers.office_builders import field, paragraph, run, unread, word_file

UP, DOWN = '<w:vertAlign w:val="superscript"/>', '<w:vertAlign w:val="subscript"/>'
SYMBOL = '<w:rFonts w:ascii="Symbol" w:hAnsi="Symbol"/>'
STYLES = f"""<w:style w:styleId="Power"><w:rPr>{UP}</w:rPr></w:style>
    <w:style w:styleId="Greek"><w:rPr>{SYMBOL}</w:rPr></w:style>
    <w:style w:styleId="Secret"><w:rPr><w:vanish/></w:rPr></w:style>
    <w:style w:styleId="Advice"><w:basedOn w:val="Secret"/></w:style>"""
CHECKED = '<w:ffData><w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox></w:ffData>'
CHOSEN = (
    '<w:ffData><w:ddList><w:result w:val="1"/><w:listEntry w:val="A"/><w:listEntry w:val="B"/></w:ddList></w:ffData>'
)


def styled(text, style):
    return run(text, f'<w:rStyle w:val="{style}"/>')


def form(state):
    return field("FORM").replace('"begin"/>', f'"begin">{state}</w:fldChar>')


LINES = {
    "10⁶ cells": ["10", run("6", UP), " cells"],
    "10⁻¹²": ["10", run("–", UP), run("12", UP + "<w:b/>")],
    "CO₂": ["CO", run("2", DOWN)],
    "5 m²": ["5 m", styled("2", "Power")],
    "10⁻³²": ["10", run("-32", '<w:position w:val="8"/>')],
    "2^(0.5)": ["2", run("0.5", UP)],
    "2^n ways": ["2", run("n", UP), " ways"],
    "the 2nd floor": ["the 2", run("nd", UP), " floor"],
    "1¾ cups": ["1¾ cups"],
    "40 μm": ["40 ", run("m", SYMBOL), "m"],
    "41 μm": ["41 ", '<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>', "m"],
    "≥ 5 Ω": [run("\uf0b3", SYMBOL), " 5 ", styled("W", "Greek")],
    "Pay in 60 days": ["Pay in ", run("30", "<w:strike/>"), "60 days"],
    "Rooms 10 20": ["Rooms 10", run(" and ", "<w:dstrike/>"), "20"],
    "30 stays": [run("30", '<w:strike w:val="0"/>'), " stays"],
    "Price: 90": ["Price: ", run("cost 40, so ", "<w:vanish/>"), styled("haggle ", "Advice"), "90"],
    "See clause 4.2": ["See clause ", field("REF _Ref1 \\r", "4.2")],
    "3 μg": ["3 ", field('SYMBOL 109 \\f "Symbol"'), "g"],
    "2 3/4": ["2", field("EQ \\f(3,4)")],
    "☒ Plan B": [form(CHECKED), " Plan ", form(CHOSEN)],
    "A-4": ["A", "<w:r><w:noBreakHyphen/></w:r>", "4"],
    "12 34": ["12", "<w:r><w:tab/></w:r>", "34"],
    "汉字": [f"<w:r><w:ruby><w:rt>{run('hàn')}</w:rt><w:rubyBase>{run('汉')}</w:rubyBase></w:ruby></w:r>", "字"],
}


@pytest.mark.parametrize("shown", LINES)
def test_a_line_reads_as_the_page_shows_it(shown):
    data = word_file(paragraph(*LINES[shown]), styles=STYLES)
    assert texts("a.docx", data) == texts("a.docx", strict(data)) == [shown]


@pytest.mark.parametrize("seed", range(10))
def test_the_text_is_the_same_wherever_its_runs_are_cut_and_whatever_is_hidden_between(seed):
    chance, runs = random.Random(seed), []
    for text, look in [("Keep 10", ""), ("-12", UP), (" mol of H", ""), ("2", DOWN), ("O at 40 ", ""), ("m", SYMBOL)]:
        while text:
            cut = chance.randint(1, len(text))
            unseen = [run("7", "<w:vanish/>"), f"<w:del>{run('7')}</w:del>", "<w:proofErr/>"]
            wrapper = chance.choice(["{}", "<w:ins>{}</w:ins>", "<w:hyperlink>{}</w:hyperlink>"])
            runs += [wrapper.format(run(text[:cut], look)), chance.choice(unseen)]
            text = text[cut:]
    assert texts("a.docx", word_file(paragraph(*runs))) == ["Keep 10⁻¹² mol of H₂O at 40 μ"]


def test_a_paragraph_in_a_hidden_style_stays_out():
    body = paragraph("Shown.") + paragraph("Ask for more.", properties='<w:pStyle w:val="Advice"/>')
    assert texts("a.docx", word_file(body, styles=STYLES)) == ["Shown."]


def test_only_the_notes_whose_marks_show_are_read():
    mark = '<w:r><w:rPr>{}</w:rPr><w:footnoteReference w:id="{}"/></w:r>'.format
    notes = "".join(f'<w:footnote w:id="{n}">{paragraph(text)}</w:footnote>' for n, text in enumerate(["No.", "Net."]))
    data = word_file(paragraph("It costs 12", mark("<w:vanish/>", 0), mark(UP, 1)), footnotes=notes)
    assert texts("a.docx", data) == ["It costs 12[1]", "[1] Net."]


@pytest.mark.parametrize(
    ("content", "shown", "message"),
    [
        (run("x", "<w:strike/>"), "4 g", "Paragraphs whose struck-out text was left out: 1."),
        ("<w:r><w:object/></w:r>", "4 […]g", "Embedded objects that were not read: 1."),
        ('<w:r><w:sym w:font="Own" w:char="F06D"/></w:r>', "4 �g", "Symbols in an unknown font that were not read: 1."),
        (field("AUTONUM"), "4 g", "Automatic numbers in fields that were not read: 1."),
        ('<w:r><w:commentReference w:id="0"/></w:r>', "4 g", "Reviewers' comments that were left out: 1."),
    ],
    ids=["struck", "object", "symbol", "field", "comment"],
)
def test_what_shows_and_is_not_read_is_listed(content, shown, message):
    data = word_file(paragraph("4 ", content, "g"))
    assert (texts("a.docx", data), unread("a.docx", data)) == ([shown], [message])
