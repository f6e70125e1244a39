"""Rich Text Format. The libraries for it lose raised, struck-out and hidden text, so it is read here."""

from dataclasses import replace

from search.core.blocks import Parsed
from search.parsers.richtext.disguises import parse_disguised
from search.parsers.richtext.documents import Document
from search.parsers.rtf.header import Header
from search.parsers.rtf.reader import Reader
from search.parsers.rtf.syntax import SIGNATURE, read_groups
from search.parsers.unread import Unread
from search.text.dates import metadata_date


def parse(data: bytes) -> Parsed:
    if not SIGNATURE.match(data):
        return parse_disguised(data)
    root = read_groups(data)
    header, document, info = Header(root, data), Document(), root.find("info")
    unread = Unread()
    body = Reader(header, document, unread).read(root)
    title = header.text(info.find("upr").find("ud").find("title")) or header.text(info.find("title"))
    saved = info.find("revtim").words or info.find("creatim").words
    parsed = document.parsed(body, title, metadata_date("-".join(str(saved.get(part)) for part in ("yr", "mo", "dy"))))
    return replace(parsed, unread=parsed.unread + unread.messages())
