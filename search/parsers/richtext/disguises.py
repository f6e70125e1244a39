"""Files named for one word processor's format that are in another. Word opens them all, so nobody notices."""

import importlib
import re

from search.core.blocks import Parsed
from search.messages import Problem
from search.messages import gettext_noop as _
from search.parsers import html
from search.parsers.archives import COMPOUND_FILE, misnamed, open_archive
from search.text.strings import decode

_OPENING_BYTES = 4096
_MIME = re.compile(r"(?:[\w-]+:.*\n(?:[ \t].*\n)*)*?mime-version:", re.IGNORECASE)
_WORD_XML = re.compile(r"<(?:w:wordDocument|pkg:package)\b")
_HTML = re.compile(r"<(?:!doctype\s+html|html|head|body|meta|table|div|p|h[1-6])\b", re.IGNORECASE)
_PACKAGES = {r"word/.+": "docx", r"ppt/.+": "pptx", r"content\.xml": "opendocument"}


def parse_disguised(data: bytes) -> Parsed:
    """Read a file as what its first bytes show it to be."""
    if data.startswith(COMPOUND_FILE):
        return _parse("doc", data)
    if data.startswith(b"%PDF-"):
        raise misnamed(".pdf")
    if data.startswith(b"PK"):
        names = open_archive(data).namelist()
        for part, module in _PACKAGES.items():
            if any(re.fullmatch(part, name) for name in names):
                return _parse(module, data)
        if any(name.startswith("xl/") for name in names):
            raise misnamed(".xlsx")
    codec = "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    opening = data[:_OPENING_BYTES].decode(codec, "replace").lstrip()
    if opening.startswith("{\\rtf") and codec != "utf-16":
        return _parse("rtf", data)
    if _MIME.match(opening):
        return _parse("mhtml", data)
    if _WORD_XML.search(opening):
        raise Problem(_("The file is in Word's XML format, despite its name. Open it and save it as .docx."))
    if opening.startswith("<") and _HTML.search(opening):
        return html.parse(decode(data))
    raise ValueError("Not a document in a known format.")


def _parse(module: str, data: bytes) -> Parsed:
    """These parsers lead back to this module, so they are imported late."""
    parsed: Parsed = importlib.import_module(f"search.parsers.{module}").parse(data)
    return parsed
