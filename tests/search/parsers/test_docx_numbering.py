import random

import pytest

from tests.search.parsers.builders import read, strict, texts
from tests.search.parsers.office_builders import paragraph, word_file


def level(depth, number_format, template, more="", start=1):
    return f"""<w:lvl w:ilvl="{depth}"><w:start w:val="{start}"/><w:numFmt w:val="{number_format}"/>
        <w:lvlText w:val="{template}"/>{more}</w:lvl>"""


def lists(*levels, override=""):
    """Lists 1 and 2, with the same levels."""
    use = '<w:num w:numId="{}"><w:abstractNumId w:val="0"/>{}</w:num>'.format
    return f'<w:abstractNum w:abstractNumId="0">{"".join(levels)}</w:abstractNum>{use(1, "")}{use(2, override)}'


def item(depth=0, list_id=1, text="x", more=""):
    numbering = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>'
    return paragraph(text, properties=numbering + more)


def labels(body, numbering):
    return [text.removesuffix("x").strip() for text in texts("a.docx", word_file("".join(body), numbering=numbering))]


DECIMAL = [level(0, "decimal", "%1."), level(1, "decimal", "%1.%2"), level(2, "decimal", "%1.%2.%3")]


@pytest.mark.parametrize(
    ("levels", "shown"),
    [
        ([level(0, "upperRoman", "Article %1"), level(1, "lowerLetter", "(%2)")], "Article I|(a)|(b)|Article II|(a)"),
        ([level(0, "upperRoman", "%1", start=4), level(1, "decimal", "%1.%2", "<w:isLgl/>")], "IV|4.1|4.2|V|5.1"),
        (
            [
                level(0, "chineseCounting", "第%1章"),
                level(1, "chineseCounting", "第%2条", '<w:lvlRestart w:val="0"/>', start=10),
            ],
            "第一章|第十条|第十一条|第二章|第十二条",
        ),
        ([level(0, "decimal", "%1)"), level(1, "bullet", "o")], "1)|||2)|"),
    ],
    ids=["articles", "legal", "chinese", "bullets"],
)
def test_numbers_take_the_form_that_their_list_gives_them(levels, shown):
    assert labels(map(item, [0, 1, 1, 0, 1]), lists(*levels)) == shown.split("|")


def test_a_second_list_goes_on_counting_unless_it_restarts():
    body = [item(), item(), paragraph("x"), item(list_id=2), item(list_id=2)]
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
    assert labels(body, lists(*DECIMAL)) == ["1.", "2.", "", "3.", "4."]
    assert labels(body, lists(*DECIMAL, override=restart)) == ["1.", "2.", "", "1.", "2."]


def test_a_deleted_clause_takes_no_number_and_an_empty_one_does():
    body = [item(), item(text="", more="<w:rPr><w:del/></w:rPr>"), item(), item(text=""), item()]
    assert labels(body, lists(*DECIMAL)) == ["1.", "2.", "4."]


def test_headings_are_numbered_through_their_styles():
    styles = """<w:style w:styleId="H1"><w:name w:val="heading 1"/>
        <w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>
        <w:style w:styleId="H2"><w:name w:val="heading 2"/><w:basedOn w:val="H1"/></w:style>"""
    numbering = lists(DECIMAL[0], level(1, "decimal", "%1.%2", '<w:pStyle w:val="H2"/>'))
    body = (
        paragraph("Rent", properties='<w:pStyle w:val="H1"/>')
        + paragraph("Deposit", properties='<w:pStyle w:val="H2"/>')
        + item(list_id=0, text="Annex", more='<w:pStyle w:val="H1"/>')
    )
    data = word_file(body, styles=styles, numbering=numbering)
    assert read("a.docx", data) == [("heading", "1. Rent"), ("heading", "1.1 Deposit"), ("heading", "Annex")]
    assert read("a.docx", strict(data)) == read("a.docx", data)


@pytest.mark.parametrize("seed", range(10))
def test_a_clause_s_number_is_its_place_in_the_outline(seed):
    chance, path, depths, expected = random.Random(seed), [], [], []
    for _ in range(40):
        depths.append(depth := chance.randint(0, min(len(path), 2)))
        path = [*path[:depth], [*path, 0][depth] + 1]
        expected.append(".".join(map(str, path)) + ("" if depth else "."))
    assert labels(map(item, depths), lists(*DECIMAL)) == expected
