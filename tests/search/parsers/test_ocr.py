import io
from pathlib import Path

import pypdfium2 as pdfium
import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from search.messages import Problem
from search.parsers import formats, limits, parse_file
from search.parsers.pictures import Pictures

LINES = ["The ferry to Skarvik leaves the harbour", "at nine and takes 40 minutes."]


@pytest.fixture(scope="module")
def scan():
    page = Canvas(buffer := io.BytesIO(), pagesize=(260, 70))
    for number, line in enumerate(LINES):
        page.drawString(15, 40 - 15 * number, line)
    page.save()
    return pdfium.PdfDocument(buffer.getvalue())[0].render(scale=2).to_pil()


def saved(image, kind="PNG", **options):
    image.save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


def texts(parsed):
    return [(block.text, block.page) for block in parsed.blocks]


def test_a_scanned_page_is_read_among_typed_ones_in_the_sandbox(scan):
    page = Canvas(buffer := io.BytesIO(), pagesize=(260, 70))
    page.drawString(15, 30, "Typed words.")
    page.showPage()
    page.drawImage(ImageReader(scan), 0, 0, 260, 70)
    page.save()
    assert texts(parse_file("a.pdf", buffer.getvalue())) == [("Typed words.", 1), (" ".join(LINES), 2)]


def scanned_page(scan, size):
    """With the scan at its foot."""
    page = Canvas(io.BytesIO(), pagesize=size)
    page.drawImage(ImageReader(scan), 0, 0, 260, 70)
    return page


def test_a_scan_beside_typed_text_is_read_in_its_place(scan):
    page = scanned_page(scan, (300, 300))
    page.drawString(15, 150, "The notice on the quay says this.")
    parsed = formats.parse("a.pdf", page.getpdfdata())
    assert texts(parsed) == [("The notice on the quay says this.", 1), (" ".join(LINES), 1)]


def test_a_scan_under_a_stamp_is_read(scan):
    page = scanned_page(scan, (260, 70))
    page.drawString(100, 35, "Received 3 May")
    assert texts(formats.parse("a.pdf", page.getpdfdata())) == [(" ".join(LINES), 1), ("Received 3 May", 1)]


def test_a_scanner_s_own_text_layer_is_used_and_not_repeated(scan):
    page = scanned_page(scan, (260, 70))
    for number, line in enumerate(LINES):
        page.drawString(15, 40 - 15 * number, line.replace("Skarvik", "Skärvik"), mode=3)
    assert texts(formats.parse("a.pdf", page.getpdfdata())) == [(" ".join(LINES).replace("Skarvik", "Skärvik"), 1)]


def test_a_picture_past_the_limit_is_listed(scan, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SCANS", 0)
    page = scanned_page(scan, (300, 300))
    page.drawString(15, 150, "Typed words.")
    parsed = formats.parse("a.pdf", page.getpdfdata())
    assert (texts(parsed), [message.values for message in parsed.unread]) == ([("Typed words.", 1)], [{"pages": "1"}])


def test_a_document_s_pictures_are_read_once_and_damaged_ones_are_counted(scan):
    pictures = Pictures()
    icon = saved(Image.new("RGB", (16, 16)))
    blocks = [block for data in (saved(scan), saved(scan), icon, b"damaged") for block in pictures.read(data)]
    assert [block.text for block in blocks] == [" ".join(LINES)]
    assert [message.values for message in pictures.unread] == [{"count": 1}]


@pytest.mark.parametrize("angle", [3, 180, 90])
def test_a_turned_image_is_read_in_order(scan, angle):
    turned = scan.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    assert texts(formats.parse("a.png", saved(turned))) == [(" ".join(LINES), 1)]


def test_chinese():
    data = Path(__file__).with_name("ferry.png").read_bytes()  # drawn in Noto Serif CJK, which a machine may lack
    assert texts(formats.parse("a.png", data)) == [("渡轮每天上午九点从港口出发，全程需要40分钟。", 1)]


def test_limits_and_blank_images(scan, monkeypatch):
    with pytest.raises(Problem, match="no text"):
        formats.parse("a.png", saved(Image.new("RGBA", (64, 64))))
    monkeypatch.setattr(limits, "MAX_SCANS", 1)
    with pytest.raises(Problem, match="scanned pages"):
        formats.parse("a.tif", saved(scan, "TIFF", save_all=True, append_images=[scan]))
    monkeypatch.setattr(limits, "MAX_PIXELS", 100)
    with pytest.raises(Problem, match="pixels"):
        formats.parse("a.jpg", saved(scan, "JPEG"))
