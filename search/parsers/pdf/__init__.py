"""PDF. A page holds only placed characters and lines, from which `layout` recovers its structure."""

import pypdfium2 as pdfium

from search.core.blocks import Parsed
from search.messages import Problem
from search.messages import gettext_noop as _
from search.parsers import faults, limits, ocr
from search.parsers.layout import page_blocks
from search.parsers.layout.geometry import Page
from search.parsers.layout.margins import drop_running_text
from search.parsers.pdf.content import read_page
from search.parsers.pdf.pages import to_page
from search.parsers.pdf.scans import Scan, find_scans, read_scans
from search.parsers.pdf.unmapped import UnmappedGlyphs
from search.parsers.pdf.unread import unknown_glyphs, unread_parts
from search.parsers.titles import choose_title
from search.parsers.unread import unread_pictures
from search.text.dates import metadata_date

_LONG = 500  # pages
ENCRYPTED = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)


def parse(data: bytes) -> Parsed:
    with _open(data) as document:
        return _read(document)


def _read(document: pdfium.PdfDocument) -> Parsed:
    document.init_forms()
    _check_size(document)
    pages: list[Page] = []
    scans: list[Scan] = []
    unmapped, with_holes, length = UnmappedGlyphs(), [], 0
    for number, source in enumerate(document, 1):
        content = read_page(source, unmapped)
        source.close()
        length += sum(len(word.text) + 1 for word in content.words)
        limits.check_text_length(length)
        pages.append(to_page(content, number))
        scans += find_scans(content, pages[-1])
        if content.has_unknown_glyphs:
            with_holes.append(number)
    drop_running_text(pages, {scan.page.number for scan in scans if scan.is_page})
    illegible = read_scans(document, scans)
    blocks = page_blocks(pages)
    unread = (*unread_pictures(illegible), *unknown_glyphs(with_holes), *unread_parts(document))
    if illegible and not blocks:
        raise ocr.illegible()
    title, date = (_metadata(document, key) for key in ("Title", "CreationDate"))
    opening = [block for block in blocks if block.kind == "heading" and block.page in (1, 2)]  # after a cover sheet too
    return Parsed(blocks, choose_title(title, opening), metadata_date(date), unread)


def _check_size(document: pdfium.PdfDocument) -> None:
    """PDFium counts a long file's characters many times faster than they can be placed."""
    if len(document) > limits.MAX_PAGES:
        raise Problem(_("The file has more than %(limit)s pages. Split it."), limit=f"{limits.MAX_PAGES:,}")
    length = 0
    for page in document if len(document) > _LONG else ():
        length += page.get_textpage().count_chars()
        page.close()
        limits.check_text_length(length)


def _open(data: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in ENCRYPTED:
            raise faults.encrypted() from None
        if b"%PDF" in data[:1024] and b"%%EOF" not in data[-1024:]:
            raise faults.truncated() from None
        raise


def _metadata(document: pdfium.PdfDocument, key: str) -> str:
    try:
        return str(document.get_metadata_value(key))
    except UnicodeDecodeError as error:  # a lone surrogate
        return error.object.decode("utf-16-le", "ignore")
