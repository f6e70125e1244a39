"""Sorts a page's words into tables, a form's entries, running text, and text that stands sideways."""

from search.parsers.layout.geometry import Inset, Page, bounds, to_spans, upright
from search.parsers.layout.line_numbers import drop_line_numbers
from search.parsers.pdf.content import Content
from search.parsers.pdf.forms import fill_in
from search.parsers.pdf.ruled import take_tables


def to_page(content: Content, number: int) -> Page:
    entries, words = fill_in(content.words, content.fields)
    tables, words = take_tables(words, content.rules if words else [], number)
    spans = to_spans(drop_line_numbers([word for word in words if not word.turns]))
    page = Page(number, content.sheet.top, content.sheet.bottom, spans + entries, tables)
    for turns in (1, 2, 3):
        if sideways := [word for word in words if word.turns == turns]:
            page.insets.append(Inset(bounds(sideways), to_spans(map(upright, sideways))))
    return page
