"""Imported chunks (altChunk): whole files that Word merges into the text when it opens a document."""

import email
import email.policy
import re
from email.message import EmailMessage
from typing import NamedTuple, cast

from search.core.blocks import Block, Parsed
from search.messages import Problem
from search.messages import gettext_noop as _
from search.parsers import limits, plain, rtf
from search.parsers.archives import Usage, open_archive
from search.parsers.mail.mime import bytes_of, text_of
from search.parsers.markup import element_blocks, read_html
from search.parsers.ooxml.parts import Package, Part
from search.parsers.pictures import Pictures
from search.text.strings import decode

_WEB_ARCHIVE = re.compile(rb"\s*(?:[\w-]+:.*\n(?:[ \t].*\n)*){0,20}?(?:mime-version|content-type):", re.IGNORECASE)
_WORD_XML = re.compile(r"<(?:pkg:package|w:wordDocument|w:document)\b")
_SIGNATURE_BYTES = 2000


class WordFile(NamedTuple):
    main: Part
    imported: "dict[Part, WordFile]"  # those of its chunks that are Word files too


def open_word_file(data: bytes, usage: Usage | None = None, depth: int = 0) -> WordFile:
    """The files inside it are opened at once, so that together they are held to the limits before any is read."""
    if depth > limits.MAX_ARCHIVE_DEPTH:
        raise Problem(
            _("The file has documents nested deeper than the limit of %(limit)s. Open it in Word and save it again."),
            limit=limits.MAX_ARCHIVE_DEPTH,
        )
    usage = usage or Usage()
    main = Package(open_archive(data, usage)).main
    imported = {}
    for chunk in dict.fromkeys(main.related("aFChunk")):
        if (content := chunk.read()).startswith(b"PK\x03\x04"):
            imported[chunk] = open_word_file(content, usage, depth + 1)
        else:
            usage.chunk_bytes += len(content)
            limits.check_file_size(usage.chunk_bytes)
    return WordFile(main, imported)


def parse_chunk(chunk: Part, pictures: Pictures) -> Parsed | None:
    """A web page, web archive, RTF or plain text. None for any other kind."""
    data = chunk.read()
    if data.lstrip().startswith(b"{\\rtf"):
        return rtf.parse(data.lstrip())
    if _WEB_ARCHIVE.match(data[:_SIGNATURE_BYTES]):
        return Parsed(_web_archive_blocks(data, pictures))
    try:
        text = decode(data)
    except Problem:
        return None
    if _WORD_XML.search(text, endpos=_SIGNATURE_BYTES):
        return None
    is_page = "html" in chunk.content_type or (chunk.content_type != "text/plain" and text.lstrip().startswith("<"))
    return Parsed(element_blocks(read_html(text))) if is_page else plain.parse(text)


def _web_archive_blocks(data: bytes, pictures: Pictures) -> list[Block]:
    archive = email.message_from_bytes(data.lstrip(), policy=email.policy.default)
    page = cast(EmailMessage | None, archive.get_body(("html", "plain")))
    blocks = element_blocks(read_html(text_of(page))) if page else []
    for part in archive.walk():
        if part.get_content_maintype() == "image":
            blocks += pictures.read(bytes_of(part))
    return blocks
