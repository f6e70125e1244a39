"""Text that a PDF holds only as pixels or curves: scanned pages, and pictures on a typed page."""

import hashlib
import math
from dataclasses import dataclass

import pypdfium2 as pdfium
from PIL import Image
from pypdfium2 import raw

from search.parsers import limits, ocr
from search.parsers.layout.geometry import Box, Inset, Page
from search.parsers.layout.margins import drop_running_text
from search.parsers.pdf.content import Content
from search.parsers.pdf.rendering import render, switched_off

MIN_WIDTH, MIN_HEIGHT, MIN_AREA = 72, 12, 3000  # in points, of a picture that is more than an icon
_FINEST = 300 / 72  # pixels a point
_INSET_SCALE = 200 / 72


@dataclass
class Scan:
    page: Page
    place: Box
    turns: int  # by which the page and the place were turned
    is_page: bool  # and no illustration on it
    with_text: bool = False  # whether the page's text objects are drawn too


def find_scans(content: Content, page: Page) -> list[Scan]:
    if content.is_only_drawn or (content.pictures and not content.words):
        return [Scan(page, content.sheet, content.turns, is_page=True, with_text=content.is_only_drawn)]
    return [
        Scan(page, picture, content.turns, is_page=picture.area > content.sheet.area / 2)
        for picture in content.pictures
        if max(picture.width, picture.height) > MIN_WIDTH
        and min(picture.width, picture.height) > MIN_HEIGHT
        and picture.area > MIN_AREA
    ]


def read_scans(document: pdfium.PdfDocument, scans: list[Scan]) -> set[int]:
    """Add each scan's text to its page. Returns the numbers of the pages on which some could not be read."""
    ocr.admit(sum(scan.is_page and not scan.page.spans for scan in scans))
    seen: set[bytes] = set()
    unread: set[int] = set()
    scanned: list[Page] = []
    allowed = limits.MAX_SCANS
    for scan in sorted(scans, key=lambda scan: (bool(scan.page.spans), not scan.is_page)):
        page = scan.page
        image = _render(document, scan)
        digest = hashlib.sha256(image.tobytes()).digest()
        if page.spans and digest in seen:  # a logo, or the background of slides
            continue
        if not allowed:
            unread.add(page.number)
            continue
        allowed -= 1
        seen.add(digest)
        reading = ocr.read(image, page.number)
        if not reading.is_complete:
            unread.add(page.number)
        if scan.is_page and not page.tables and _length(reading.page) > _length(page):
            _replace_text(page, reading.page)
            scanned.append(page)
        elif reading.page.spans:
            page.insets.append(Inset(scan.place, reading.page.spans))
    drop_running_text(sorted(scanned, key=lambda page: page.number))
    return unread


def _replace_text(page: Page, scanned: Page) -> None:
    """The scan becomes the page's running text, and what was typed on it, such as a stamp, comes after."""
    if page.spans:
        page.insets.append(Inset(None, page.spans))
    for inset in page.insets:
        inset.place = None
    page.top, page.bottom, page.spans = scanned.top, scanned.bottom, scanned.spans


def _length(page: Page) -> int:
    return sum(len(span.text) for span in page.spans)


def _render(document: pdfium.PdfDocument, scan: Scan) -> Image.Image:
    ocr.restart_timer()
    source, area = document[scan.page.number - 1], scan.place.turned(-scan.turns)
    finest = _FINEST if scan.is_page else _INSET_SCALE
    scale = min(finest, ocr.SIDE / math.sqrt(area.area), ocr.LONGEST_SIDE / max(area.width, area.height))
    typed = () if scan.with_text else source.get_objects(filter=[raw.FPDF_PAGEOBJ_TEXT])
    with switched_off(item.raw for item in typed):
        pixels = render(source, area, scale)
    source.close()
    return Image.fromarray(pixels).rotate(-90 * scan.turns, expand=True)
