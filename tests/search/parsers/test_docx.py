import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from search.parsers.formats import parse
from tests.search.parsers.builders import read, saved, strict, texts
from tests.search.parsers.office_builders import drawing, field, paragraph, part, root, run, word_file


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


def table(*rows):
    """A row is the contents of its cells, after its properties if it has any."""
    cell = "<w:tc>{}</w:tc>".format
    content = (
        "".join(
            each if each.startswith("<w:trPr") else cell(each if "<w:p>" in each else paragraph(each)) for each in row
        )
        for row in rows
    )
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in content)}</w:tbl>"


def test_a_table_of_names_and_values_has_no_header():
    data = word_file(table(["Project", "Mill road"], ["Owner", "Ida Berg"], ["Budget", "40,000"]))
    assert texts("a.docx", data) == ["Project: Mill road", "Owner: Ida Berg", "Budget: 40,000"]


def test_hidden_and_deleted_rows_stay_out():
    unseen = [
        ["<w:trPr><w:hidden/></w:trPr>", "Lima", "1"],
        ["<w:trPr><w:del/></w:trPr>", "Pune", "2"],
        [run("Rome", "<w:vanish/>"), run("3", "<w:vanish/>")],
    ]
    data = word_file(table(["<w:trPr><w:tblHeader/></w:trPr>", "City", "Staff"], *unseen, ["Oslo", "55"]))
    assert texts("a.docx", data) == texts("a.docx", strict(data)) == ["City: Oslo; Staff: 55"]


def test_a_row_that_starts_late_keeps_its_columns():
    late = ['<w:trPr><w:gridBefore w:val="1"/></w:trPr>', "7", "8"]
    data = word_file(table(["City", "Staff", "Desks"], ["Oslo", "55", "60"], late))
    assert texts("a.docx", data)[-1].endswith("Staff: 7; Desks: 8")


def test_a_text_box_that_is_stored_in_two_forms_is_read_once():
    box = f"<w:txbxContent>{paragraph('Boxed.')}</w:txbxContent>"
    both = f"""<mc:AlternateContent><mc:Choice Requires="wps"><wps:txbx>{box}</wps:txbx></mc:Choice>
        <mc:Fallback><v:textbox>{box}</v:textbox></mc:Fallback></mc:AlternateContent>"""
    assert texts("a.docx", word_file(drawing(both))) == ["Boxed."]


def test_the_headers_and_footers_that_show_are_read_once_without_page_numbers():
    margins = {
        ("header", "default"): paragraph("Procedure QP-12"),
        ("header", "first"): paragraph("An old cover"),
        ("footer", "default"): paragraph("Revision 3 | Page ", field("PAGE", "1"), " of ", field("NUMPAGES", "9")),
    }
    related = {
        side + pages: (side, part(f"word/{side}{pages}.xml", root("w:hdr", xml)))
        for (side, pages), xml in margins.items()
    }
    references = "".join(f'<w:{side}Reference w:type="{pages}" r:id="{side}{pages}"/>' for side, pages in margins)

    def margins_with(switch):
        section = f"<w:sectPr>{references}{switch}</w:sectPr>"
        return texts("a.docx", word_file(paragraph("Body.", properties=section) + section, related))

    assert margins_with("") == ["Procedure QP-12", "Revision 3", "Body."]
    assert margins_with("<w:titlePg/>") == ["Procedure QP-12", "An old cover", "Revision 3", "Body."]
