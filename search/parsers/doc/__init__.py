"""Word 97–2003 documents ([MS-DOC]). The libraries for them lose clause numbers, symbols and merged cells."""

from dataclasses import replace

from search.core.blocks import Parsed
from search.parsers.archives import COMPOUND_FILE
from search.parsers.doc.binary import WordFile, too_old
from search.parsers.doc.reader import Reader
from search.parsers.richtext.compound import CompoundFile
from search.parsers.richtext.disguises import parse_disguised
from search.parsers.richtext.documents import Document
from search.parsers.unread import Unread

_WORD_2 = (b"\xdb\xa5", b"\x9b\xa5")


def parse(data: bytes) -> Parsed:
    if data.startswith(_WORD_2):
        raise too_old()
    if not data.startswith(COMPOUND_FILE):
        return parse_disguised(data)
    compound, document, unread = CompoundFile(data, "WordDocument"), Document(), Unread()
    body = Reader(WordFile(compound), document, unread).read()
    parsed = document.parsed(body, *compound.properties())
    return replace(parsed, unread=parsed.unread + unread.messages())
