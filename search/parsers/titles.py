"""A document's title: from its metadata unless that is a placeholder, or else from its top heading."""

import re

from search.core.blocks import Block
from search.text.strings import squeeze

MAX_TITLE_CHARS = 300
OPENING_BLOCKS = 12
_INTRODUCTION_CHARS = 300

_PLACEHOLDER = re.compile(
    r"""^microsoft\ (office\ )?(word|powerpoint|excel)\b.{0,10}\ -
    | \.(docx?|pptx?|xlsx?|pdf|rtf|txt|odt|indd|qxd|dvi|tex|e?ps|ai|cdr|html?|png|jpe?g|tiff?)$
    | ^[a-z]:\\ | ^[\W\d_]*$
    | ^\W*(untitled(\ \w+)?|no\ title|title|unknown|unspecified|none|null|(new\ |word\ )?document|(work)?book|sheet
      |slide|layout|(powerpoint[ -])?(presentation|präsentation|演示文稿)
      |无标题(文档)?|未命名|幻灯片|文档|工作簿)[\W\d]*$""",
    re.IGNORECASE | re.VERBOSE,
)
_SECTION = re.compile(
    r"""(1|I)[.)、]?\s | 1[.、] | 一、 | 第[一1][章节部] | (chapter|part|section|step)\ (1|i|one)\b
    | (introduction|overview|abstract|summary|background|purpose|(table\ of\ )?contents
      |目录|简介|概述|前言|背景|摘要)$""",
    re.IGNORECASE | re.VERBOSE,
)


def meaningful_title(stated: object) -> str:
    """The title, unless it is a file name or what a program fills in by default."""
    title = squeeze(stated) if isinstance(stated, str) else ""
    return "" if len(title) > MAX_TITLE_CHARS or _PLACEHOLDER.search(title) else title


def choose_title(stated: object, blocks: list[Block]) -> str:
    """The stated title, or else the heading that the document opens with, if all its other headings are below it."""
    if title := meaningful_title(stated):
        return title
    headings = [block for block in blocks if block.kind == "heading"]
    top = min(headings, key=lambda heading: heading.level, default=None)
    if top is None or top not in blocks[:OPENING_BLOCKS]:
        return ""
    if any(heading.level == top.level and heading.text != top.text for heading in headings):
        return ""
    if top.level > 1 and not (blocks[0] is top and len(headings) > 1):
        return ""
    return meaningful_title(top.text)


def page_title(stated: object, blocks: list[Block]) -> str:
    """For Markdown and HTML, whose first heading is the title by custom, even if sections have the same level."""
    if title := choose_title(stated, blocks):
        return title
    introduction = 0
    for block in blocks[:OPENING_BLOCKS]:
        if block.kind == "heading":
            is_title = block.level == 1 and introduction <= _INTRODUCTION_CHARS and not _SECTION.match(block.text)
            return meaningful_title(block.text) if is_title else ""
        introduction += len(block.text)
    return ""
