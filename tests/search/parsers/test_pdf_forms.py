import pytest

from tests.search.parsers.builders import PAGE_HEIGHT, Pdf, texts
from tests.search.parsers.pdf_builders import make_raw_pdf


def fill(pdf, value, x, y, **options):
    place = {"x": x, "y": PAGE_HEIGHT - y - 4, "width": 110, "height": 16}
    pdf.canvas.acroForm.textfield(name=f"field {x} {y}", value=value, fontSize=10, **place, **options)


@pytest.mark.parametrize("label", ["{}", "{}:", "{}: ______________________"])
def test_an_answer_follows_the_label_beside_it(label):
    pdf = Pdf().lines([label.format("Vessel")]).lines([label.format("Length")], y=180)
    fill(pdf, "Petrel", 115, 150)
    fill(pdf, "12 m", 115, 180)
    assert texts("a.pdf", pdf.next_page().data()) == ["Vessel: Petrel", "Length: 12 m"]


def test_an_answer_follows_the_label_above_it():
    pdf = Pdf().lines(["Vessel"]).lines(["Home port"], x=300)
    fill(pdf, "Petrel", 72, 167)
    fill(pdf, "Skarvik", 300, 167)
    assert texts("a.pdf", pdf.next_page().data()) == ["Vessel: Petrel; Home port: Skarvik"]


def test_boxes_show_whether_they_are_ticked():
    pdf = Pdf().lines(["Power"], x=90).lines(["Water"], x=90, y=180)
    for y, checked in [(150, True), (180, False)]:
        pdf.canvas.acroForm.checkbox(name=f"box {y}", checked=checked, x=72, y=PAGE_HEIGHT - y - 2, size=12)
    assert texts("a.pdf", pdf.next_page().data()) == ["☒ Power", "☐ Water"]


def test_a_choice_reads_as_its_label():
    pdf, options = Pdf().lines(["Berth"]), [("North quay", "n"), ("South quay", "s")]
    pdf.canvas.acroForm.choice(name="berth", value="s", options=options, x=115, y=638, width=110, height=16)
    assert texts("a.pdf", pdf.next_page().data()) == ["Berth: South quay"]


@pytest.mark.parametrize("options", [{"fieldFlags": "password"}, {"annotationFlags": "hidden"}])
def test_an_answer_that_does_not_show_is_left_out(options):
    pdf = Pdf().lines(["Gate code"])
    fill(pdf, "4417", 130, 150, **options)
    assert texts("a.pdf", pdf.next_page().data()) == ["Gate code"]


def test_answers_in_a_grid_are_the_cells_of_its_table():
    pdf = Pdf().table([["City", "Staff", "Desks"], ["Oslo", "", ""], ["Lima", "", ""]])
    for value, x, y in [("55", 196, 181), ("60", 316, 181), ("7", 196, 199), ("9", 316, 199)]:
        fill(pdf, value, x, y)
    assert texts("a.pdf", pdf.next_page().data()) == [
        "City: Oslo; Staff: 55; Desks: 60",
        "City: Lima; Staff: 7; Desks: 9",
    ]


@pytest.mark.parametrize("answer", ["/Subtype /FreeText /Contents (Petrel)", "/Subtype /Widget /FT /Tx /V (Petrel)"])
def test_an_answer_is_read_without_a_form(answer):
    annotation = f"<< {answer} /Rect [115 696 225 712] >>"
    data = make_raw_pdf("BT /F1 10 Tf 72 700 Td (Vessel) Tj ET", annotations=[annotation])
    assert texts("a.pdf", data) == ["Vessel: Petrel"]
