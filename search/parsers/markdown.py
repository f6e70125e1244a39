"""Markdown, read through the HTML that it renders to, since it may hold HTML of its own."""

import re
import tomllib
from datetime import date
from html import escape
from typing import Any

import yaml
from lxml.html import defs
from markdown_it import MarkdownIt

from search.core.blocks import Parsed
from search.parsers import limits, markdown_html
from search.parsers.markdown_dialects import shortcode, to_commonmark
from search.parsers.markup import BLOCK_TAGS, element_blocks, read_html
from search.parsers.titles import choose_title
from search.text.dates import metadata_date
from search.text.strings import clean

_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?)\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_TAG = re.compile(r"</?([\w-]+)")
_FOOTNOTE = re.compile(r"\[\^[\w-]{1,30}\]:?")
_FOOTNOTE_TEXT = re.compile(r"^\[\^[\w-]{1,30}\]:[ \t]*", re.MULTILINE)


def parse(text: str) -> Parsed:
    limits.check_text_length(len(text))
    fields, text = _front_matter(clean(text))
    markdown = MarkdownIt("commonmark", {"maxNesting": limits.MAX_DEPTH * 2}).enable(["table", "strikethrough"])
    markdown.inline.ruler.push("shortcode", shortcode)
    tokens = markdown.parse(_FOOTNOTE_TEXT.sub("\n", to_commonmark(text)))
    for token in tokens:
        if token.type == "heading_open":
            token.attrSet(markdown_html.FROM_MARKDOWN, "")
        for part in (token, *(token.children or ())):
            if part.type == "text":
                part.content = _FOOTNOTE.sub("", part.content)
            elif part.type == "html_inline" and _is_placeholder(part.content):
                part.content = escape(part.content)
    root = read_html("<body>" + markdown.renderer.render(tokens, markdown.options, {}))
    markdown_html.demote_demo_headings(root)
    markdown_html.separate_variants(root)
    blocks, title = element_blocks(root), fields.get("title")
    title = markdown_html.without_tags(title) if isinstance(title, str) else title
    return Parsed(blocks, choose_title(title, blocks), metadata_date(fields.get("date")))


def _is_placeholder(html: str) -> bool:
    """Whether a tag is meant to be read, as in `List<String>` or `<your name>`."""
    tag = _TAG.match(html)
    return tag is not None and (tag[1] == "title" or tag[1].lower() not in defs.tags | BLOCK_TAGS)


def _front_matter(text: str) -> tuple[dict[str, Any], str]:
    """The fields of a leading YAML or TOML block, and the text after it."""
    match = _FRONT_MATTER.match(text)
    if not match:
        return {}, text
    try:
        # BaseLoader builds only strings, lists and dictionaries.
        fields = tomllib.loads(match[2]) if match[1] == "+++" else yaml.load(match[2], yaml.BaseLoader)
    except (yaml.YAMLError, tomllib.TOMLDecodeError):
        return {}, text
    if not isinstance(fields, dict):
        return {}, text
    return {key.lower(): value for key, value in fields.items() if isinstance(value, str | date)}, text[match.end() :]
