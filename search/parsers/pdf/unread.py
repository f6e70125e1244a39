"""Messages on what a PDF shows and its blocks lack."""

from collections.abc import Collection, Iterator

import pypdfium2 as pdfium

from search.messages import Message
from search.messages import gettext_noop as _
from search.parsers.unread import page_ranges


def unknown_glyphs(pages: Collection[int]) -> Iterator[Message]:
    if pages:
        template = _("Pages with characters that their font does not name, shown as �: %(pages)s.")
        yield Message(template, {"pages": page_ranges(pages)})


def unread_parts(document: pdfium.PdfDocument) -> Iterator[Message]:
    if document.get_formtype() == pdfium.raw.FORMTYPE_XFA_FULL:
        yield Message(_("This dynamic (XFA) form was not read. Print it to a new PDF, and add that."))
    if count := document.count_attachments():
        yield Message(_("Files attached to the PDF that were not read: %(count)s."), {"count": count})
