"""MHTML: a web page, then its pictures. Confluence's “Export to Word” gives them no type."""

from dataclasses import replace

from search.core.blocks import Parsed
from search.parsers import html
from search.parsers.mail.mime import bytes_of, read_message, sent_date, text_of
from search.parsers.pictures import Pictures


def parse(data: bytes) -> Parsed:
    message, pictures = read_message(data), Pictures()
    parts = list(message.walk())
    page = html.parse(text_of(next(part for part in parts if part.get_content_type() == "text/html")))
    blocks = list(page.blocks)
    for part in parts:
        if part.get_content_type().startswith(("image/", "application/octet-stream")):
            blocks += pictures.read(bytes_of(part))
    return replace(page, blocks=blocks, date=page.date or sent_date(message), unread=page.unread + pictures.unread)
