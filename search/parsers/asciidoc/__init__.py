"""AsciiDoc, read through the HTML that it stands for. No included file is opened."""

import re

from search.core.blocks import Parsed
from search.parsers import limits
from search.parsers.asciidoc.blocks import render
from search.parsers.asciidoc.preprocessor import Preprocessor
from search.parsers.markup import element_blocks, read_html
from search.parsers.markup.unread import unread_markup
from search.parsers.titles import page_title
from search.text.dates import metadata_date
from search.text.strings import clean

_REVISION = re.compile(r"= .*\n.+\n(?:v?[\w.-]+, )?(\d{4}-\d\d-\d\d)\b")  # the header's third line


def parse(text: str) -> Parsed:
    limits.check_text_length(len(text))
    limits.check_lines(text)
    source = Preprocessor()
    lines = list(source.lines(clean(text)))
    root = read_html("<body>" + render(lines))
    blocks, attributes = element_blocks(root), source.attributes
    revision = _REVISION.match("\n".join(lines[:3]))
    date = metadata_date(attributes.get("revdate") or attributes.get("date") or (revision and revision[1]))
    return Parsed(blocks, page_title(attributes.get("doctitle"), blocks), date, unread_markup(root, source.included))
