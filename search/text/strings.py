"""Decoding, cleaning and joining the text that parsers find."""

import re
from collections.abc import Iterable

from search.messages import Problem
from search.messages import gettext_noop as _
from search.text.language import FULL_WIDTH

_LINE_BREAK = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")
_CONTROL = re.compile("\x1b\\[[0-9;]{0,20}m|[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
_TYPOGRAPHY = str.maketrans(
    {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st", "\xad": "", "\u200b": ""}
)
BULLET = re.compile(r"[•◦▪▫■●○◆◇►▶➢➤‣⁃\uf000-\uf0ff]\s*|[-*+–·]\s+")
NUMBERING = re.compile(
    r"(?:\d{1,3}(?:\.\d{1,2})*[.)]|\d{1,2}(?:\.\d{1,2})+(?=\s+[^\sa-z\d])"
    r"|\(\w{1,3}\)|[a-z][.)]"
    r"|\[\d{1,3}\](?=\s+[^\sa-z]))\s"
    r"|[\d一二三四五六七八九十]{1,3}[、．）](?!\d)|\d{1,2}\.(?=[\u4e00-\u9fff])|[（(][\d一二三四五六七八九十]{1,3}[）)]"
)
LEADER = re.compile(r"[.·](?: ?[.·]){5,}")  # the dots between an entry and its page or price


def clean(text: str) -> str:
    """Remove control characters, colour codes and lone surrogates. Tabs stay, and line breaks become `\\n`."""
    return _CONTROL.sub("", _LINE_BREAK.sub("\n", text))


def decode(data: bytes, charset: str = "") -> str:
    """`charset` is a codec that came with the bytes, as in an HTTP header.

    Unicode stays a candidate beside it, because servers label UTF-8 files with their own default.
    """
    import chardet

    try:
        detected = chardet.detect(
            data,
            encoding_era=chardet.EncodingEra.ALL if charset else chardet.EncodingEra.MODERN_WEB,
            include_encodings=[charset, "utf-8", "utf-8-sig", "utf-16"] if charset else None,
            max_bytes=len(data) + 1,
            prefer_superset=True,
            compat_names=False,
            no_match_encoding=None,
        )
        return data.decode(detected["encoding"] or charset or "utf-8")
    except ValueError:
        raise Problem(_("The file is not text in a known encoding. Save it as UTF-8.")) from None


def squeeze(text: str) -> str:
    """Clean text on one line, with single spaces and without ligatures or invisible break hints."""
    if not text.isascii():
        text = text.translate(_TYPOGRAPHY)
    return " ".join(clean(text).split())


def squeeze_lines(text: str) -> str:
    """Like `squeeze`, for text whose line breaks are meant."""
    return "\n".join(filter(None, map(squeeze, clean(text).split("\n"))))


def unwrap(lines: Iterable[str]) -> str:
    """Join wrapped lines, with no space inside Chinese or Japanese text or after a hyphen within a word."""
    parts: list[str] = []
    for line in filter(None, map(str.strip, lines)):
        if parts:
            last = parts[-1]
            hyphenated = last.endswith("-") and last[-2:-1].isalnum() and not line.startswith(("and ", "or "))
            if not (hyphenated or FULL_WIDTH.match(last[-1]) or FULL_WIDTH.match(line[0])):
                parts.append(" ")
        parts.append(line)
    return "".join(parts)
