"""A document's title: from its metadata unless that is a placeholder, or else from its first heading."""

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


def meaningful_title(stated: object) -> str:
    """The title, unless it is a file name or what a program fills in by default."""
    title = squeeze(stated) if isinstance(stated, str) else ""
    return "" if len(title) > MAX_TITLE_CHARS or _PLACEHOLDER.search(title) else title


def choose_title(stated: object, blocks: list[Block]) -> str:
    """The stated title, or else the first top-level heading if the document opens with it."""
    if title := meaningful_title(stated):
        return title
    top = min((block.level for block in blocks if block.kind == "heading"), default=0)
    places = [at for at, block in enumerate(blocks) if block.kind == "heading" and block.level == top]
    if not places or places[0] >= OPENING_BLOCKS:
        return ""
    # One of several such headings, after an introduction, names only its own section.
    is_section = len(places) > 1 and sum(len(block.text) for block in blocks[: places[0]]) > _INTRODUCTION_CHARS
    return "" if is_section else meaningful_title(blocks[places[0]].text)
