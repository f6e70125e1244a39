"""PDF. A page holds only placed characters and lines, so each module here recovers one level of structure."""

import pypdfium2 as pdfium

from search.parsers import faults
from search.parsers.blocks import Parsed
from search.parsers.limits import check_text_length
from search.parsers.metadata import choose_title, stated_date
from search.parsers.pdf.columns import flows
from search.parsers.pdf.content import read_page
from search.parsers.pdf.geometry import Page, to_spans
from search.parsers.pdf.margins import drop_running_text
from search.parsers.pdf.ruled import take_tables
from search.parsers.pdf.structure import to_blocks

ENCRYPTED = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)


def parse(data: bytes) -> Parsed:
    document = _open(data)
    pages = []
    length = 0
    for number, source in enumerate(document, 1):
        content = read_page(source)
        source.close()
        length += sum(len(word.text) + 1 for word in content.words)
        check_text_length(length)
        tables, words = take_tables(content.words, content.rules, number)
        pages.append(Page(number, content.top, content.bottom, to_spans(words), tables))
    drop_running_text(pages)
    blocks = to_blocks([flow for page in pages for flow in flows(page)])
    title, date = (_metadata(document, key) for key in ("Title", "CreationDate"))
    opening = [block for block in blocks if block.kind == "heading" and block.page in (1, 2)]  # after a cover sheet too
    return Parsed(blocks, choose_title(title, opening), stated_date(date))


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
