"""reStructuredText, with Sphinx's directives and roles. docutils parses it, and may open no file or address."""

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Parser

from search.core.blocks import Parsed
from search.parsers import limits
from search.parsers.markup import element_blocks, read_html
from search.parsers.markup.unread import unread_markup
from search.parsers.rst import extensions
from search.parsers.rst.inliner import piecewise_inliner
from search.parsers.rst.rendering import Renderer
from search.parsers.titles import page_title
from search.text.dates import metadata_date
from search.text.strings import clean

_SILENT = 5  # above docutils' highest level of message


def parse(text: str) -> Parsed:
    limits.check_text_length(len(text))
    limits.check_lines(text)
    document = _read_document(clean(text))
    root = read_html("<body>" + Renderer(document).render(document))
    blocks = element_blocks(root)
    dates = (field[1].astext() for field in document.findall(nodes.field) if field[0].astext().lower() == "date")
    unread = unread_markup(root, document["included"])
    return Parsed(blocks, page_title(document.get("title"), blocks), metadata_date(next(dates, None)), unread)


def _read_document(text: str) -> nodes.document:
    settings = frontend.get_default_settings(Parser)  # reads no configuration file
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.report_level = settings.halt_level = _SILENT
    settings.trim_footnote_reference_space = True
    settings.line_length_limit = limits.MAX_TEXT_CHARS
    document = utils.new_document("", settings)
    document["included"] = []
    extensions.register(text)
    Parser(inliner=piecewise_inliner()).parse(text, document)
    return document
