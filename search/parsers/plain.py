"""Plain text: files, whose lines may be hard-wrapped, and text sent through the API, which is taken as it is."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby, pairwise

from search.core.blocks import Block, Parsed
from search.parsers.limits import check_text_length
from search.parsers.titles import choose_title
from search.text.language import FULL_WIDTH
from search.text.sentences import ends_sentence
from search.text.strings import BULLET, NUMBERING, clean, unwrap

MIN_WRAP, MAX_WRAP = 40, 132  # the columns at which editors and mail programs wrap
MAX_HEADING_CHARS = 200

_HEADING = re.compile(r"(#{1,6})[ \t]+(\S.*)")
_RULE = re.compile(r"([=\-~*_])\1{2,}")
_RECORD = re.compile(
    r"\[?\d{1,4}[-/:.]\d\d?[-/:.]\d|[A-Z][a-z]{2} +\d\d? \d\d:|[\w.-]{1,30}(?:[:=] ?\S|：)|\S.*\t|[{|]"
)


def parse_text(text: str) -> list[Block]:
    """Split at blank lines and `# ` headings. No word is changed or lost."""
    check_text_length(len(text))
    return list(_paragraphs(clean(text)))


def parse(text: str) -> Parsed:
    blocks: list[Block] = []
    for block in parse_text(text):
        blocks.extend(_reflow(block.text.split("\n")) if block.kind == "text" else [block])
    return Parsed(blocks, choose_title("", blocks))


def _paragraphs(text: str) -> Iterator[Block]:
    lines: list[str] = []
    for line in (*map(str.rstrip, text.split("\n")), ""):
        heading = _HEADING.match(line) if len(line) <= MAX_HEADING_CHARS else None
        if line and not heading:
            lines.append(line)
            continue
        if lines:
            yield Block("text", "\n".join(lines).strip())
            lines = []
        if heading:
            yield Block("heading", heading[2].strip(), len(heading[1]))


def _reflow(lines: list[str]) -> Iterator[Block]:
    lines = [line.strip() for line in lines]
    if len(lines) > 1 and _RULE.fullmatch(lines[1]) and len(lines[0]) <= len(lines[1]) + 2:
        yield Block("heading", lines[0], 1 if lines[1][0] == "=" else 2)
        lines = lines[2:]
    lines = _join_wrapped([line for line in lines if not _RULE.fullmatch(line)])
    for is_item, group in groupby(lines, _is_item):
        if not is_item:
            yield Block("text", "\n".join(group))
            continue
        for line in group:
            bullet = BULLET.match(line)
            yield Block("item", line[bullet.end() :] if bullet else line)


def _is_item(line: str) -> bool:
    return bool(BULLET.match(line) or NUMBERING.match(line))


def _join_wrapped(lines: list[str]) -> list[str]:
    """Join each line to the next if that one's first word would not have fitted on it."""
    width = min(max(map(_columns, lines), default=0), MAX_WRAP)
    if len(lines) < 2 or width < MIN_WRAP or _are_records(lines):
        return lines
    groups = [[lines[0]]]
    for before, line in pairwise(lines):
        first_word = 2 if FULL_WIDTH.match(line) else len(line.split()[0])
        needed = _columns(before) + 1 + first_word
        full = needed > width * (0.75 if line[0].islower() else 0.9) and _columns(before) <= MAX_WRAP
        if full and not _is_item(line):
            groups[-1].append(line)
        else:
            groups.append([line])
    return [unwrap(group) for group in groups]


def _are_records(lines: list[str]) -> bool:
    """Whether each line stands alone, as in a log or a list of sentences. Wrapped prose breaks in mid-sentence."""
    if sum(bool(_RECORD.match(line)) for line in lines) > len(lines) * 0.6 or all(map(ends_sentence, lines)):
        return True
    starts = {line.split()[0] for line in lines}
    return len(lines) > 2 and (len(starts) == 1 or all(word[0].isupper() or word[0].isdigit() for word in starts))


def _columns(line: str) -> int:
    return len(line) if line.isascii() else sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in line)
