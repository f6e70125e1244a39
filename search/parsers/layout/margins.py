"""Drops running headers, footers and page numbers."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import pairwise
from statistics import median

from search.parsers.layout.geometry import Page, Text, main_style, to_lines

MARGIN = 0.14  # of the page's height
MAX_LINES = 3
MAX_LINE_CHARS = 250
MIN_SPACED_LINES = 10  # that show a page to be double-spaced, so that a gap of that size sets nothing apart

_PAGE_NUMBER = re.compile(
    r"[-–—\s]*(?:page |p\. ?|seite |第 ?)?(?:\d{1,4}|\d{1,2}-\d{1,3}|(?-i:[ivx]{1,6}))(?: ?页)?"
    r"(?: ?(?:/|of|von|，? ?共) ?\d{1,4}(?: ?页)?)?[-–—\s]*",
    re.IGNORECASE,
)


def drop_running_text(pages: list[Page], illustrated: Collection[int] = ()) -> None:
    """A page keeps them if they are all that it has. The `illustrated` pages have a picture that is yet to be read."""
    body = main_style(span for page in pages for span in page.spans)
    margins = [(page, side, lines) for page in pages for side, lines in enumerate(_margins(page))]
    counts = Counter(
        (side, form) for page, side, lines in margins for form in {f for line in lines for f in _forms(line, page)}
    )
    needed = 2 if len(pages) <= 5 else 3
    for page, side, lines in margins:
        dropped: set[Text] = set()
        for line in lines:
            repeats = max(counts[side, form] for form in _forms(line, page)) >= needed
            is_title = line.style.size > body.size * 1.2 and (page.number == 1 or line.style.size > body.size * 1.4)
            if (repeats or _PAGE_NUMBER.fullmatch(line.text)) and not is_title:
                dropped.update(line.parts)
        if page.tables or page.number in illustrated or len(dropped) < len(page.spans):
            page.spans = [span for span in page.spans if span not in dropped]


def _margins(page: Page) -> tuple[list[Text], list[Text]]:
    lines = to_lines(span for span in page.spans if not span.is_entry)
    margin = (page.bottom - page.top) * MARGIN
    header = [line for line in _set_apart(lines) if line.bottom < page.top + margin]
    footer = [line for line in _set_apart(lines[::-1]) if line.top > page.bottom - margin]
    return header, footer


def _set_apart(lines: list[Text]) -> list[Text]:
    """The outermost few lines, as far as there is a gap between them and the rest."""
    steps = [abs(line.middle - above.middle) for above, line in pairwise(lines)]
    usual = median(steps) if len(lines) >= MIN_SPACED_LINES else 0
    for count in range(min(MAX_LINES, len(lines)), 0, -1):
        line = lines[count - 1]
        is_number = count == 1 and _PAGE_NUMBER.fullmatch(line.text)
        needed = line.style.size if is_number else max(line.style.size * 1.7, min(usual, line.style.size * 3) * 1.1)
        if count == len(lines) or steps[count - 1] > needed:
            return [line for line in lines[:count] if len(line.text) <= MAX_LINE_CHARS]
    return []


def _forms(line: Text, page: Page) -> Iterator[str]:
    """The line as it is, and with each number in turn taken for the page number, so that it repeats if it is one."""
    text = line.text.replace(" ", "")
    yield text
    for number in re.finditer(r"\d{1,5}", text):
        yield f"{text[: number.start()]}<{int(number[0]) - page.number}>{text[number.end() :]}"
