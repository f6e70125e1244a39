"""Sentence boundaries in English and Chinese, as offsets, so that a quote is always the text's own words."""

import re

Span = tuple[int, int]

_CLOSERS = "\"'”’」』）)\\]"
_END = re.compile(
    rf"[。！？]+[{_CLOSERS}]*"
    rf"|(?<![.!?])[.!?]+[{_CLOSERS}]*(?: ?\[\d{{1,3}}\]){{0,9}}(?=\s)"
    r"|(?<=[\u4e00-\u9fff])[!?]+"
    r"|\n"
)
_SENTENCE_END = re.compile(r"[.!?:。！？：；…][\"'”’)）」]*(?: ?\[[\d,– -]{1,12}\]){0,5}$")
_LEADING = r"e\.g|i\.e|mr|mrs|ms|dr|prof|mt|vs|cf|figs?|eqs?|refs?|vol|pp|rev|gen|col|lt|sgt|capt|gov|sen"
_NEVER_LAST = re.compile(rf"(?:^|[\s(\[])(?i:{_LEADING})$")
_ABBREVIATION = re.compile(
    rf"(?:^|[\s(\[])(?:[A-Z]|(?:[A-Za-z]\.)+[A-Za-z]|(?i:{_LEADING}|st|approx|dept|ca|al|jr|sr|v|c))$"
)
_BEFORE_CAPITAL = re.compile(r"[.!?](?=\s+[*_\"“]*[A-Z]|\s*[\u4e00-\u9fff])")
_BEFORE_NUMBER = re.compile(
    r"\b(?i:no|nos|p|ext|tel|est|rm|min|max|art|sec|ch|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)$"
)
_LIST_NUMBER = re.compile(r"\s*(?:\d{1,3}(?:\.\d{1,3})*|[a-z])")
_LISTED_INLINE = re.compile(r"(?<!\d)[:：;；]\s?\d{1,2}$")
_CAPITALISED = re.compile(r"\b[A-Z][a-z]+$")
_AFTER_A_NAME = frozenset("is was has had and or in of for".split())
_NEXT = re.compile(r"\s*(\S{0,12})")
_OPENERS = {"《": "》", "「": "」", "（": "）"}


def spans(text: str) -> list[Span]:
    """Each sentence's start and end, without the white space around it. A line break always ends a sentence."""
    pieces: list[Span] = []
    start = 0
    for mark in _END.finditer(text):
        if _is_boundary(text, start, mark):
            pieces.append(trim_span(text, start, mark.end()))
            start = mark.end()
    pieces.append(trim_span(text, start, len(text)))
    return [(start, end) for start, end in pieces if start < end]


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in spans(text)]


def possible_ends(sentence: str) -> list[int]:
    """The offsets at which it may really be two: “lot C. Parking” cannot be told from “John F. Kennedy”."""
    return [stop.end() for stop in _BEFORE_CAPITAL.finditer(sentence) if can_end(sentence[: stop.start()])]


def can_end(before: str) -> bool:
    """Whether a full stop after this text can be a sentence's last, as one after “Dr” or “e.g” cannot."""
    return not _NEVER_LAST.search(before[-24:])


def ends_sentence(text: str) -> bool:
    """Whether a line of a document ends with a stop, a colon or an ellipsis."""
    return _SENTENCE_END.search(text[-80:]) is not None


def trim_span(text: str, start: int, end: int) -> Span:
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return start, start + len(piece.strip())


def _is_boundary(text: str, start: int, mark: re.Match[str]) -> bool:
    if mark[0] == "\n":
        return True
    before = text[max(start, mark.start() - 24) : mark.start()]
    if mark[0][0] in "！？":  # titles and asides may hold these: 《你好！》是一首歌。
        return not any(before.rfind(opener) > before.rfind(closer) for opener, closer in _OPENERS.items())
    following = match[1] if (match := _NEXT.match(text, mark.end())) else ""
    if mark[0][0] != ".":  # and so may names: Yahoo! is a company.
        return not (mark[0][0] in "!?" and _CAPITALISED.search(before) and following in _AFTER_A_NAME)
    if 0 <= before.rfind("(") > before.rfind(")") and mark[0] == "." and len(before.rpartition("(")[2]) < 6:
        return False  # (Ed. Code 35145)
    if mark[0] == ".":
        if _ABBREVIATION.search(before) or (following[:1].isdigit() and _BEFORE_NUMBER.search(before)):
            return False
        if (mark.start() - start < 24 and _LIST_NUMBER.fullmatch(before)) or _LISTED_INLINE.search(before):
            return False
    # "etc. and" goes on, but "mRNA" and "p53" can open a sentence, as anything can after a free-standing stop.
    goes_on = following[:1].islower() and following.islower() and not any(map(str.isdigit, following))
    return not goes_on or before[-1:].isspace() or (before.islower() and before[-5:].isalpha())
