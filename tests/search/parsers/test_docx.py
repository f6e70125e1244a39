import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from search.parsers.formats import parse
from tests.search.parsers.builders import read, saved, texts


def test_headings_lists_and_tables_keep_their_order():
    document = docx.Document()
    document.add_heading("Offices", 1)
    table = document.add_table(3, 2)
    for cell, text in zip(table._cells, ["Land", "City", "Norway", "Oslo", "", "Bergen"], strict=True):
        cell.text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    document.add_paragraph().add_run("What to bring").bold = True
    document.add_paragraph("A badge", style="List Bullet")
    document.add_paragraph("Doors open at nine.")
    assert parse("a.docx", saved(document)).title == "Offices"
    assert read("a.docx", saved(document)) == [
        ("heading", "Offices"),
        ("row", "Land: Norway; City: Oslo"),
        ("row", "Land: Norway; City: Bergen"),
        ("heading", "What to bring"),
        ("item", "A badge"),
        ("text", "Doors open at nine."),
    ]


def test_tracked_changes_content_controls_and_text_boxes():
    document = docx.Document()
    xml = f"""<w:sdt {nsdecls("w")}><w:sdtContent><w:p><w:r><w:t xml:space="preserve">Pay in </w:t></w:r>
        <w:del><w:r><w:delText>ten</w:delText></w:r></w:del><w:ins><w:r><w:t>thirty days.</w:t></w:r></w:ins>
        <w:r><w:pict><w:txbxContent><w:p><w:r><w:t>Boxed.</w:t></w:r></w:p></w:txbxContent></w:pict></w:r>
        </w:p></w:sdtContent></w:sdt>"""
    document.element.body.insert(0, parse_xml(xml))
    assert texts("a.docx", saved(document)) == ["Pay in thirty days.", "Boxed."]
