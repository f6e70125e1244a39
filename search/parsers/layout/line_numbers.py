"""Drops the numbers in the margin of a transcript, a bill or a manuscript, which would pass for a table's column."""

import re
from itertools import pairwise

from search.parsers.layout.geometry import Text, to_lines, to_spans
from search.text.language import FULL_WIDTH
from search.text.sentences import ends_sentence

MIN_NUMBERS = 3
FULL_PAGE = 20  # numbered lines
MIN_WRAPPED_WIDTH = 14  # in font sizes

QUESTION_OR_ANSWER = re.compile(r"[QA问答][.:：]?")

_SPEAKER = re.compile(rf"{QUESTION_OR_ANSWER.pattern}|[A-Z][A-Z. '-]+:|\(?\w{{1,4}}[.)]")


def drop_line_numbers(words: list[Text]) -> list[Text]:
    columns = _counting_columns(words)
    if not columns:
        return words
    numbers = {number for column in columns for number in column}
    spans = to_spans(word for word in words if word not in numbers)
    dropped: set[Text] = set()
    for column in columns:
        first, last = column[0], column[-1]
        others = [other[0].left for other in columns if other[0].top < last.bottom and first.top < other[-1].bottom]
        end = min((left for left in others if left > last.right), default=float("inf"))
        level = [span for span in spans if first.top < span.middle < last.bottom]
        after = [span for span in level if last.right <= span.left < end]
        before = [span for span in level if span.left < last.left] if last.left <= min(others) + last.width else []
        if not (before and after) and not _has_header(first, spans) and _numbers_lines(column, after or before):
            dropped.update(column)
    return [word for word in words if word not in dropped]


def _counting_columns(words: list[Text]) -> list[list[Text]]:
    """Numbers under one another that go up by ones, or by fives."""
    columns: list[list[Text]] = []
    awaited: dict[int, list[list[Text]]] = {}
    numbers = [word for word in words if word.text.isdecimal() and len(word.text) < 6]
    for word in sorted(numbers, key=lambda word: word.top):
        value = int(word.text)
        column = next((column for column in awaited.get(value, [])[-20:] if _counts_on(word, column)), None)
        if column is None:
            columns.append(column := [])
        column.append(word)
        for step in (1, 5) if value % 5 == 0 else (1,):
            awaited.setdefault(value + step, []).append(column)
    return [column for column in columns if len(column) >= MIN_NUMBERS]


def _counts_on(word: Text, column: list[Text]) -> bool:
    last = column[-1]
    step = int(word.text) - int(last.text)
    steady = step in (1, 5) and (len(column) == 1 or step == int(last.text) - int(column[-2].text))
    return steady and word.left < last.right and last.left < word.right and word.middle > last.bottom


def _has_header(first: Text, spans: list[Text]) -> bool:
    """Whether the column has a name, such as "No.", in a row with others."""
    above = [span for span in spans if 0 < first.middle - span.middle < first.style.size * 2.5]
    names = [span for span in above if span.left < first.right and first.left < span.right]
    return any(name.width < first.style.size * 4 and sum(map(name.level_with, above)) > 1 for name in names)


def _numbers_lines(column: list[Text], spans: list[Text]) -> bool:
    """Whether the text runs on from one number to the next, as a table's rows and a list's items do not."""
    lines = to_lines(spans)
    tabular = sum(len(line.parts) - bool(_SPEAKER.fullmatch(line.parts[0].text)) > 1 for line in lines)
    if not lines or tabular * 3 > len(lines):
        return False
    by_ones = int(column[1].text) - int(column[0].text) == 1
    if by_ones and len(lines) > len(column) * 1.3:  # the items of a list or a table wrap between their numbers
        return False
    ended = sum(ends_sentence(line.text) for line in lines)
    widest = max(line.width for line in lines)
    wraps = sum(_wraps(line, following, widest, ended > 0) for line, following in pairwise(lines))
    if len(column) >= FULL_PAGE and column[0].text == "1" and len(lines) < len(column) - 2:
        return True  # blank lines have numbers too
    spoken = sum(bool(_SPEAKER.match(line.text) and line.text[:2] in ("Q.", "A.", "Q ", "Q:", "A:")) for line in lines)
    return max(wraps * 6, spoken * 3) >= len(lines)


def _wraps(line: Text, following: Text, widest: float, has_sentences: bool) -> bool:
    if ends_sentence(line.text) or line.width < line.style.size * MIN_WRAPPED_WIDTH:
        return False
    has_no_case = line.text.isupper() or bool(FULL_WIDTH.match(line.text[-1]))
    return following.text[0].islower() or (has_no_case and has_sentences and line.width > widest * 0.8)
