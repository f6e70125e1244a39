"""Marks inside a paragraph that CommonMark lacks, or would take for something else."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from search.parsers.typography.superscripts import subscript, superscript

_FOOTNOTE = re.compile(r"\[\^([\w-]{1,30})\]")
_ATTRIBUTES = re.compile(r"\{:[^{}]{1,200}\}|\A\{ ?(?:[.#][a-z]|(?:target|width|height|loading|align)=)[^{}]{0,200}\}")
_ICON = re.compile(r":(?:material|fontawesome|octicons|simple)(?:-[a-z\d]+)+:(?:\{[^{}]{0,200}\})?")
_KEYS = re.compile(r"(?<![\w+])\+\+([a-z][a-z\d-]*(?:\+[a-z\d-]+)*)\+\+")
_MARKED = re.compile(r"(?<![\w=^])(==|\^\^)(?![\s=^])([^=^]{1,300})(?<!\s)\1(?![\w=^])")
_RAISED = re.compile(r"(?<=\w)\^(-?\d+)\^(?!\d)")
_LOWERED = re.compile(r"(?<=[A-Za-z])~(\d+)~")  # after a digit, it is a range
_CRITIC = re.compile(r"\{--[^{}]*--\}|\{>>[^{}]*<<\}|\{\+\+([^{}]*)\+\+\}|\{==([^{}]*)==\}")
_WIKI_LINK = re.compile(r"(?<![\w\[])\[\[(?=[^\W\d])(?:[^\[\]|]{1,200}\|)?([^\[\]|,]{1,200})\]\]")
_PROPERTY = re.compile(r"[^\s:：][^:：\n]{0,40}(?::\*{0,2} |：)\S.*")


def plugin(markdown: MarkdownIt) -> None:
    markdown.core.ruler.push("inline_marks", _inline_marks)


def _inline_marks(state: StateCore) -> None:
    footnotes = state.env.get("footnotes", ())
    for inline in state.tokens:
        parts = inline.children or []
        _keep_signs_between_digits(parts)
        # Lines of `Name: value`, as Notion writes a page's properties, are not wrapped prose.
        are_properties = "\n" in inline.content and all(map(_PROPERTY.fullmatch, inline.content.split("\n")))
        for part in parts:
            if part.type == "softbreak" and are_properties:
                part.type = "hardbreak"
            elif part.type == "text":
                text = _FOOTNOTE.sub(lambda mark: "" if mark[1] in footnotes else mark[0], part.content)
                part.content = _as_shown(text)


def _as_shown(text: str) -> str:
    text = _CRITIC.sub(r"\1\2", _ATTRIBUTES.sub("", _ICON.sub("", text)))
    text = _KEYS.sub(lambda keys: keys[1].title(), _MARKED.sub(r"\2", _WIKI_LINK.sub(r"\1", text)))
    return _LOWERED.sub(lambda mark: subscript(mark[1]), _RAISED.sub(lambda mark: superscript(mark[1]), text))


def _keep_signs_between_digits(parts: list[Token]) -> None:
    """`2*3*4` is a product and `3~~5, 7~~9` two ranges. As emphasis, their digits would join."""
    opened: list[bool] = []
    for at, part in enumerate(parts):
        if part.tag not in ("em", "strong", "s"):
            continue
        if part.nesting > 0:
            opened.append(at > 0 and parts[at - 1].content[-1:].isdigit() and parts[at + 1].content[:1].isdigit())
        if opened[-1] if part.nesting > 0 else opened.pop():
            part.type, part.content = "text", part.markup
