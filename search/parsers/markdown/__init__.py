"""Markdown, read through the HTML that it renders to, since it may hold HTML of its own."""

import re
import tomllib
from datetime import date
from typing import Any

import yaml
from lxml.html import HtmlElement
from markdown_it import MarkdownIt

from search.core.blocks import Parsed
from search.parsers import limits
from search.parsers.markdown import dialects, embedded_html, inline, tags, templates
from search.parsers.markup import element_blocks, read_html
from search.parsers.markup.unread import unread_markup
from search.parsers.titles import page_title
from search.text.dates import metadata_date
from search.text.strings import clean

_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?)\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_FIELD = re.compile(r"^(\w[\w-]*):(?: +(.*))?$", re.MULTILINE)


def parse(text: str) -> Parsed:
    return read(text, dialect())


def dialect() -> MarkdownIt:
    """CommonMark with what GitHub and the usual documentation generators add."""
    markdown = MarkdownIt("commonmark", {"maxNesting": limits.MAX_DEPTH * 2}).enable(["table", "strikethrough"])
    for extension in (dialects, templates, inline, tags):
        markdown.use(extension.plugin)
    return markdown


def read(text: str, markdown: MarkdownIt) -> Parsed:
    limits.check_text_length(len(text))
    limits.check_lines(text)
    fields, text = _front_matter(clean(text))
    included: list[str] = []
    root = render(text, markdown, {"fields": fields, "included": included})
    blocks, title = element_blocks(root), fields.get("title")
    title = embedded_html.without_tags(title) if isinstance(title, str) else title
    return Parsed(blocks, page_title(title, blocks), metadata_date(fields.get("date")), unread_markup(root, included))


def render(text: str, markdown: MarkdownIt, env: dict[str, Any]) -> HtmlElement:
    """The rules read the front matter's `fields` from `env`, and add to its list of what is `included`."""
    tokens = markdown.parse(text, env)
    for token in tokens:
        if token.type == "heading_open":
            token.attrSet(embedded_html.FROM_MARKDOWN, "")
    root = read_html("<body>" + markdown.renderer.render(tokens, markdown.options, env))
    embedded_html.demote_demo_headings(root)
    embedded_html.separate_variants(root)
    return root


def _front_matter(text: str) -> tuple[dict[str, Any], str]:
    """The fields of a leading YAML or TOML block, and the text after it."""
    match = _FRONT_MATTER.match(text)
    if not match:
        return {}, text
    try:
        # BaseLoader builds only strings, lists and dictionaries.
        fields = tomllib.loads(match[2]) if match[1] == "+++" else yaml.load(match[2], yaml.BaseLoader)
    except (yaml.YAMLError, tomllib.TOMLDecodeError):
        fields = dict(_FIELD.findall(match[2])) if _FIELD.match(match[2]) else None  # as with `title: Leave: a guide`
    if not isinstance(fields, dict):
        return {}, text
    return {key.lower(): value for key, value in fields.items() if isinstance(value, str | date)}, text[match.end() :]
