"""Which of the titles and dates that files state are worth believing."""

import datetime
import re

from search.core.blocks import Block
from search.text.strings import squeeze

MAX_TITLE_CHARS = 300
OPENING_BLOCKS = 12

_PLACEHOLDER = re.compile(
    r"""^microsoft\ (office\ )?(word|powerpoint|excel)\b.{0,10}\ -
    | \.(docx?|pptx?|xlsx?|pdf|rtf|txt|odt|indd|qxd|dvi|tex|e?ps|ai|cdr|html?|png|jpe?g|tiff?)$
    | ^[a-z]:\\ | ^[\W\d_]*$
    | ^\W*(untitled(\ \w+)?|no\ title|title|unknown|unspecified|none|null|(new\ |word\ )?document|(work)?book|sheet
      |slide|layout|(powerpoint[ -])?(presentation|präsentation|演示文稿)
      |无标题(文档)?|未命名|幻灯片|文档|工作簿)[\W\d]*$""",
    re.IGNORECASE | re.VERBOSE,
)
_DATE = re.compile(r"(?:D:)?(\d{4})(?:[-/.年](\d\d?)[-/.月](\d\d?)|(\d\d)(\d\d))")


def meaningful_title(stated: object) -> str:
    """The title, unless it is a file name or what a program fills in by default."""
    title = squeeze(stated) if isinstance(stated, str) else ""
    return "" if len(title) > MAX_TITLE_CHARS or _PLACEHOLDER.search(title) else title


def stated_date(stated: object) -> datetime.date | None:
    """A whole date with its year first. Other orders are ambiguous, and an epoch means that the clock was not set."""
    match = _DATE.match(str(stated).strip())
    if not match:
        return None
    try:
        date = datetime.date(*(int(part) for part in match.groups() if part))
    except ValueError:
        return None
    unset = date.year < 1000 or (date.year in (1601, 1900, 1904, 1970, 1980) and (date.month, date.day) == (1, 1))
    return None if unset else date


def choose_title(stated: object, blocks: list[Block]) -> str:
    """The stated title, or else the first top-level heading if the document opens with it."""
    if title := meaningful_title(stated):
        return title
    top = min((block.level for block in blocks if block.kind == "heading"), default=0)
    opening = (block for block in blocks[:OPENING_BLOCKS] if block.kind == "heading" and block.level == top)
    return next((meaningful_title(block.text) for block in opening), "")
