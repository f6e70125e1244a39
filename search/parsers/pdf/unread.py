"""Messages on what a PDF or an image shows and its blocks lack."""

from collections.abc import Collection, Iterator
from itertools import groupby

import pypdfium2 as pdfium

from search.messages import Message
from search.messages import gettext_noop as _

MAX_LISTED = 30


def unread_pictures(pages: Collection[int]) -> Iterator[Message]:
    if pages:
        yield Message(
            _("Pages with a scan or picture that was not read in full: %(pages)s."), {"pages": _ranges(pages)}
        )


def unknown_glyphs(pages: Collection[int]) -> Iterator[Message]:
    if pages:
        template = _("Pages with characters that their font does not name, shown as �: %(pages)s.")
        yield Message(template, {"pages": _ranges(pages)})


def unread_parts(document: pdfium.PdfDocument) -> Iterator[Message]:
    if document.get_formtype() == pdfium.raw.FORMTYPE_XFA_FULL:
        yield Message(_("This dynamic (XFA) form was not read. Print it to a new PDF, and add that."))
    if count := document.count_attachments():
        yield Message(_("Files attached to the PDF that were not read: %(count)s."), {"count": count})


def _ranges(pages: Collection[int]) -> str:
    """As in `1–3, 7`."""
    runs = [[page for _index, page in run] for _key, run in groupby(enumerate(sorted(pages)), lambda p: p[1] - p[0])]
    ranges = [f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    return ", ".join(ranges if len(ranges) <= MAX_LISTED else [*ranges[:MAX_LISTED], "…"])
