"""Word documents, read from their XML: the libraries each leave out some of what the page shows."""

from dataclasses import replace

from search.core.blocks import Parsed
from search.parsers.archives import office_properties
from search.parsers.docx.imports import open_word_file
from search.parsers.docx.reader import Reader
from search.parsers.ooxml.graphics import Graphics
from search.parsers.richtext.documents import Document
from search.parsers.unread import Unread


def parse(data: bytes) -> Parsed:
    file, document, unread = open_word_file(data), Document(), Unread()
    body = Reader(file, document, Graphics(document.pictures, unread)).read()
    parsed = document.parsed(body, *office_properties(file.main.package.archive))
    return replace(parsed, unread=parsed.unread + unread.messages())
