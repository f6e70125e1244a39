"""Streaming sentence splitter: a reply's sentences with their citation numbers, the same however it was chunked."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from search.pipeline.answer.llm.citation_markers import Mark, Unmarked, unmark
from search.text.sentences import can_end, spans

STEP = 64  # characters read at a time, so that a reply that arrives whole is not scanned once for each sentence
LOOKAHEAD = 16  # characters that settle whether a full stop ended its sentence

_EMPHASIS = re.compile(r"([.!?。！？])([*_]{1,3})")
_TABLE_ROW = re.compile(r"^[ \t]*\|.*", re.MULTILINE)
_STOP_AFTER_MARK = re.compile(r"[.!?！？．]+(?![.a-z\d])")
_NEW_SENTENCE = re.compile(r" *(?![a-z]+\b)[*_\"“]*\w")
_LIST_NUMBER = re.compile(r"(?:\A|\n)\s*\d{1,3}\Z")
_ENDED = re.compile(r"[.!?。！？][\"'”’」』）)*_]*\Z|```\Z")
_LEAD_IN = re.compile(
    r"\A(?:(?:according to|based on|as \w+ in|in|from)(?: sources?)?(?: and)?|根据|据)[,，] *(.)", re.IGNORECASE
)


@dataclass(frozen=True)
class Piece:
    gap: str
    text: str
    prose: str  # `text` with its code blanked
    numbers: tuple[int, ...] = ()
    ended: bool = True  # false of a last sentence that lacks its full stop
    numbered: bool = False  # a mark comes before it, as before a source's title in the prompt


class Splitter:
    def __init__(self) -> None:
        self._pending = ""

    def feed(self, text: str) -> Iterator[Piece]:
        for start in range(0, len(text), STEP):
            self._pending += text[start : start + STEP]
            while piece := self._take(final=False):
                yield piece

    def close(self) -> Iterator[Piece]:
        while piece := self._take(final=True):
            yield piece

    def draft(self) -> Piece:
        """What has been written since the last finished sentence."""
        clean = unmark(self._pending, final=False)
        text = clean.text.lstrip()
        return Piece(clean.text[: len(clean.text) - len(text)], text.rstrip(), clean.prose.strip(), ended=False)

    def _take(self, final: bool) -> Piece | None:
        clean = unmark(self._pending, final)
        sentences = spans(_for_boundaries(clean))
        if not sentences or not (final or (len(sentences) > 1 and len(clean.text) - sentences[1][0] >= LOOKAHEAD)):
            return None
        start, end = sentences[0]
        following = sentences[1][0] if len(sentences) > 1 else None
        own = [mark for mark in clean.marks if following is None or _precedes(clean, mark, end, following)]
        gap, text, prose = clean.text[:start], clean.text[start:end], clean.prose[start:end]
        if following is None:
            self._pending = ""
            if clean.open_fence:
                text = f"{text.rstrip()}\n{clean.open_fence}"
        else:
            stop = end + sum(mark.width for mark in own if mark.at <= end)
            trailing = [mark for mark in own if mark.at > end]
            self._pending = self._pending[trailing[-1].end if trailing else stop :]
        numbered = any(mark.at <= start for mark in own)
        if numbered and "\n" in gap:
            gap = gap.rstrip(" ")
        if own and (lead_in := _LEAD_IN.match(text)):  # "According to [1], it…" has lost its object
            text, prose = lead_in[1].upper() + text[lead_in.end() :], prose[lead_in.start(1) :]
        numbers = tuple(dict.fromkeys(number for mark in own for number in mark.numbers))
        ended = following is not None or bool(_ENDED.search(text) and not clean.open_fence)
        return Piece(gap, text, prose, numbers, ended, numbered)


def _for_boundaries(clean: Unmarked) -> str:
    """The same length of text, in which a table row is one sentence and `**Done.**` ends after its stars.

    A stop beside a mark becomes “。”, which always ends a sentence: the one in “lot C [1].” is no initial's.
    """
    prose = clean.prose
    for mark in clean.marks:
        if stop := _stop_beside(clean.prose, mark.at):
            prose = prose[: stop.start] + "。" * len(stop) + prose[stop.stop :]
    prose = _TABLE_ROW.sub(lambda row: re.sub(r"[.!?。！？]", "X", row[0]), prose)
    return _EMPHASIS.sub(lambda match: match[1] + ")" * len(match[2]), prose)


def _stop_beside(prose: str, at: int) -> range:
    """The offsets of the stop that ends a sentence at a mark, if one does. “Lee et al. [1] found” goes on."""
    if stop := _STOP_AFTER_MARK.match(prose, at):
        return range(*stop.span())
    if prose[:at].endswith(".") and _NEW_SENTENCE.match(prose, at):
        before = prose[: at - 1]
        if can_end(before) and not _LIST_NUMBER.search(before):
            return range(at - 1, at)
    return range(0)


def _precedes(clean: Unmarked, mark: Mark, end: int, following: int) -> bool:
    """Whether a mark is of the sentence that stops at `end`. One that opens the next sentence's line is not."""
    return mark.at <= end or (mark.at <= following and "\n" in clean.text[mark.at : following])
