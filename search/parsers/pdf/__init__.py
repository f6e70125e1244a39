"""PDF. A page holds only placed characters and lines, so each module here recovers one level of structure."""

import math

import pypdfium2 as pdfium
from PIL.Image import Image

from search.core.blocks import Block, Parsed
from search.messages import Problem
from search.messages import gettext_noop as _
from search.parsers import faults, limits
from search.parsers.pdf import ocr
from search.parsers.pdf.columns import flows
from search.parsers.pdf.content import Content, read_page
from search.parsers.pdf.geometry import Page, to_spans
from search.parsers.pdf.margins import drop_running_text
from search.parsers.pdf.ruled import take_tables
from search.parsers.pdf.structure import to_blocks
from search.parsers.titles import choose_title
from search.text.dates import metadata_date

MAX_STAMP_CHARS = 80
_LONG = 500  # pages
_FINEST = 300 / 72  # pixels a point
ENCRYPTED = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)


def parse(data: bytes) -> Parsed:
    document = _open(data)
    _check_size(document)
    pages, scans = [], []
    length = 0
    for number, source in enumerate(document, 1):
        content = read_page(source)
        if _is_scan(source, content):
            scans.append(number)
        source.close()
        length += sum(len(word.text) + 1 for word in content.words)
        limits.check_text_length(length)
        tables, words = take_tables(content.words, content.rules, number)
        pages.append(Page(number, content.top, content.bottom, to_spans(words), tables))
    if scans and ocr.is_installed():
        ocr.admit(len(scans))
        for number in scans:
            read = ocr.read(_render_page(document[number - 1]), number)
            pages[number - 1] = max(pages[number - 1], read, key=lambda page: sum(len(s.text) for s in page.spans))
    blocks = page_blocks(pages)
    if scans and not blocks and not ocr.is_installed():
        raise faults.needs_ocr()
    title, date = (_metadata(document, key) for key in ("Title", "CreationDate"))
    opening = [block for block in blocks if block.kind == "heading" and block.page in (1, 2)]  # after a cover sheet too
    return Parsed(blocks, choose_title(title, opening), metadata_date(date))


def _check_size(document: pdfium.PdfDocument) -> None:
    """PDFium counts a long file's characters many times faster than they can be placed."""
    if len(document) > limits.MAX_PAGES:
        raise Problem(_("The file has more than %(limit)s pages. Split it."), limit=f"{limits.MAX_PAGES:,}")
    length = 0
    for page in document if len(document) > _LONG else ():
        length += page.get_textpage().count_chars()
        page.close()
        limits.check_text_length(length)


def page_blocks(pages: list[Page]) -> list[Block]:
    drop_running_text(pages)
    return to_blocks([flow for page in pages for flow in flows(page)])


def _is_scan(page: pdfium.PdfPage, content: Content) -> bool:
    """A page with pictures and no words, or one picture all over it and no more words than a scanner's stamp."""
    if sum(len(word.text) for word in content.words) > MAX_STAMP_CHARS:
        return False
    images = page.get_objects(filter=[pdfium.raw.FPDF_PAGEOBJ_IMAGE])
    least = page.get_width() * page.get_height() / 2 if content.words else 0
    return any((right - left) * (top - bottom) > least for left, bottom, right, top in (i.get_bounds() for i in images))


def _render_page(page: pdfium.PdfPage) -> Image:
    width, height = page.get_size()
    scale = min(_FINEST, ocr.SIDE / math.sqrt(width * height), ocr.LONGEST_SIDE / max(width, height))
    image: Image = page.render(scale=scale).to_pil().convert("RGB")
    page.close()
    return image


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
