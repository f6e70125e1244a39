"""The originals of the files in `samples/`, which LibreOffice saved in its other formats.

To make them again, write these to `handbook.docx` and `briefing.pptx`, and run `soffice --convert-to FORMAT` on each.
The .ppt file is stored without its thumbnail, which takes 600 kB.
"""

import pptx
from pptx.oxml import parse_xml
from pptx.util import Inches

from tests.search.parsers.builders import saved, unzipped, zipped
from tests.search.parsers.office_builders import field, paragraph, part, root, run, word_file

_RAISED, _LOWERED = '<w:vertAlign w:val="superscript"/>', '<w:vertAlign w:val="subscript"/>'
_AUTHOR = 'w:author="Ada" w:date="2024-01-31T09:00:00Z"'
_SEPARATORS = ("separator", "continuationSeparator")
_STYLES = (
    '<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/></w:style>'
    '<w:style w:type="paragraph" w:styleId="Title"><w:name w:val="Title"/></w:style>'
    '<w:style w:type="paragraph" w:styleId="H1"><w:name w:val="heading 1"/>'
    '<w:pPr><w:outlineLvl w:val="0"/></w:pPr></w:style>'
    '<w:style w:type="paragraph" w:styleId="Secret"><w:name w:val="Secret"/><w:rPr><w:vanish/></w:rPr></w:style>'
    '<w:style w:type="character" w:styleId="Power"><w:name w:val="Power"/>'
    f"<w:rPr>{_RAISED}</w:rPr></w:style>"
    '<w:style w:type="character" w:styleId="Aside"><w:name w:val="Aside"/><w:rPr><w:vanish/></w:rPr></w:style>'
)
_LISTS = {
    1: [("decimal", "%1.", 1), ("decimal", "%1.%2", 1), ("lowerLetter", "(%3)", 1)],
    2: [("bullet", "•", 1)],
    3: [("upperRoman", "Annex %1", 4)],
}
_TEXT_BOX = (
    '<w:r><w:pict><v:shapetype xmlns:o="urn:schemas-microsoft-com:office:office" id="_x0000_t202" o:spt="202"/>'
    '<v:shape type="#_x0000_t202" style="position:absolute;width:200pt;height:40pt"><v:textbox>'
    f"<w:txbxContent>{paragraph('Mind the gap.')}</w:txbxContent></v:textbox></v:shape></w:pict></w:r>"
)


def handbook():
    fares = _table(
        [_cell("Route"), _cell("Ticket"), _cell("Price")],
        [_cell("Oslo", '<w:vMerge w:val="restart"/>'), _cell("Adult"), _cell("120")],
        [_cell("", "<w:vMerge/>"), _cell("Child"), _cell("60")],
        [_cell("Bergen"), _cell("Closed until May", '<w:gridSpan w:val="2"/>')],
    )
    body = [
        _styled("Title", "Ferry handbook"),
        _styled("H1", "Figures"),
        paragraph("Up to 10", run("6", _RAISED), " cells in ¾ litre of H", run("2", _LOWERED), "O."),
        paragraph("The deck has 90 m", run("2", '<w:rStyle w:val="Power"/>'), "."),
        paragraph("The mesh is 40 ", run("m", '<w:rFonts w:ascii="Symbol" w:hAnsi="Symbol"/>'), "m, ", _sign(), " 2."),
        paragraph("Pay within ", run("30", "<w:strike/>"), "60 days."),
        paragraph("Board ", _change("del", "ten"), _change("ins", "twenty"), " minutes early."),
        paragraph("Dogs ride free", run(" unless large", "<w:vanish/>"), "."),
        paragraph("Cats ride free", run(" unless loud", '<w:rStyle w:val="Aside"/>'), "."),
        _styled("Secret", "The safe is behind the map."),
        paragraph("Zażółć, Привет, 渡轮 and 🚢."),
        paragraph("See ", field('HYPERLINK "https://example.com/times"', "the timetable"), ".", _TEXT_BOX),
        paragraph("Bicycles cost extra.", '<w:r><w:footnoteReference w:id="2"/></w:r>'),
        _styled("H1", "Terms"),
        *(_item(1, depth, text) for depth, text in enumerate(["Tickets", "Refunds", "by card"])),
        _item(1, 2, "in cash"),
        paragraph("Ask the purser."),
        _item(1, 0, "Luggage"),
        _item(1, 1, "Weight"),
        _item(2, 0, "One bag"),
        _item(3, 0, "Routes"),
        paragraph(run("Fares", "<w:b/>")),
        fares,
        paragraph("Prices include tax."),
        '<w:sectPr><w:headerReference w:type="default" r:id="h"/><w:footerReference w:type="default" r:id="f"/>'
        "</w:sectPr>",
    ]
    margins = {
        "h": ("header", part("word/header1.xml", root("w:hdr", paragraph("Valid from March")))),
        "f": ("footer", part("word/footer1.xml", root("w:ftr", paragraph("Page ", field("PAGE", "1"))))),
    }
    lines = "".join(f'<w:footnote w:id="{n}" w:type="{kind}"><w:p/></w:footnote>' for n, kind in enumerate(_SEPARATORS))
    note = f'<w:footnote w:id="2">{paragraph("<w:r><w:footnoteRef/></w:r>", "Tandems count as two.")}</w:footnote>'
    return _typed(word_file("".join(body), margins, styles=_STYLES, numbering=_numbering(), footnotes=lines + note))


def _typed(data):
    """LibreOffice opens only a file that states the type of its main part."""
    parts = unzipped(data)
    main = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
    override = f'<Override PartName="/word/document.xml" ContentType="{main}"/></Types>'
    return zipped(parts | {"[Content_Types].xml": parts["[Content_Types].xml"].decode().replace("</Types>", override)})


def _styled(style, text):
    return paragraph(text, properties=f'<w:pStyle w:val="{style}"/>')


def _sign():
    return '<w:r><w:sym w:font="Symbol" w:char="F0B1"/></w:r>'


def _change(kind, text):
    content = run(text).replace("w:t", "w:delText") if kind == "del" else run(text)
    return f'<w:{kind} w:id="{len(text)}" {_AUTHOR}>{content}</w:{kind}>'


def _item(number, depth, text):
    return paragraph(text, properties=f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{number}"/></w:numPr>')


def _numbering():
    level = '<w:lvl w:ilvl="{0}"><w:start w:val="{3}"/><w:numFmt w:val="{1}"/><w:lvlText w:val="{2}"/></w:lvl>'.format
    definitions = (
        f'<w:abstractNum w:abstractNumId="{number}">'
        f"{''.join(level(depth, *each) for depth, each in enumerate(levels))}</w:abstractNum>"
        for number, levels in _LISTS.items()
    )
    uses = (f'<w:num w:numId="{number}"><w:abstractNumId w:val="{number}"/></w:num>' for number in _LISTS)
    return "".join([*definitions, *uses])


def _cell(text, properties=""):
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{paragraph(text)}</w:tc>"


def _table(*rows):
    columns = '<w:gridCol w:w="2400"/>' * len(rows[0])
    content = "".join(f"<w:tr>{''.join(cells)}</w:tr>" for cells in rows)
    return f"<w:tbl><w:tblPr/><w:tblGrid>{columns}</w:tblGrid>{content}</w:tbl>"


def briefing():
    deck = pptx.Presentation()
    deck.core_properties.title = "Crew briefing"
    for layout in list(deck.slide_layouts)[2:]:
        deck.slide_layouts.remove(layout)

    def add_slide(title, *lines):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, "\n".join(lines)
        return slide

    def add_box(slide, text, left, top):
        frame = slide.shapes.add_textbox(Inches(left), Inches(top), Inches(4), Inches(1)).text_frame
        frame.text, frame.word_wrap = text, True
        return frame.paragraphs[0]

    safety = add_slide("Safety", "Count the vests", "Twice a day", "Check the 救生艇")
    safety.placeholders[1].text_frame.paragraphs[1].level = 1
    safety.notes_slide.notes_text_frame.text = "Show a vest."
    add_slide("Pay rise", "Not yet agreed").element.set("show", "0")
    steps = add_slide("Leaving port", "Close the ramp", "Cast off")
    for line in steps.placeholders[1].text_frame.paragraphs:
        line._p.get_or_add_pPr().append(parse_xml(root("a:buAutoNum", attributes='type="arabicPeriod"')))
    figures = add_slide("Figures")
    add_box(figures, "On the right.", 5, 2)
    line = add_box(figures, "Up to 10", 0.5, 2)
    for text, look in [("6", {"baseline": "30000"}), (" cells.", {})]:
        added = line.add_run()
        added.text = text
        added.font._element.attrib.update(look)
    add_box(figures, "A spare remark.", 12, 2)
    table = figures.shapes.add_table(3, 3, Inches(0.5), Inches(4), Inches(9), Inches(1.5)).table
    cells = ["Route", "Ticket", "Price", "Oslo", "Adult", "120", "", "Child", "60"]
    for cell, text in zip(table.iter_cells(), cells, strict=True):
        cell.text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    return saved(deck)
