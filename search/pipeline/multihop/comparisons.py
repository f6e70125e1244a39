"""Decomposition of a comparison question into a search for each side."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from search.text.language import is_chinese
from search.text.names import phrases
from search.text.values import values

_MAX_QUESTION = 300  # characters of a question that is worth splitting
_JOINS = re.compile(
    r"[\"”’']?,? (?:and|or|vs\.?|versus|than|(?:compared? )?(?:with|to)) (?:the )?[\"“‘']?", re.IGNORECASE
)
_LINKS = re.compile(r"\b(?:with|to)\b", re.IGNORECASE)  # “from Postgres to MySQL” compares nothing
_COMPARES = re.compile(
    r"\b(?:both|compar\w+|differ\w*|same|in common|vs|versus|than)\b|\b(?:which|who)\b.* or ", re.IGNORECASE
)
_SPELLED_OUT = re.compile(
    r"(?:\bcompare|\bdifferences? between) (?P<a>.{2,60}?) (?:and|with|to) (?P<b>.{2,60}?)"
    r"(?= (?:on|by|for|in|regarding)\b|\W*\Z)"
    r"|\A(?P<c>.{2,40}?) (?:vs\.?|versus) (?P<d>.{2,40}?)(?= (?:on|by|for|in)\b|[:,]|\W*\Z)"
    r"|\A(?:请问|请)?(?:比较|对比)?(?:一下)?(?P<e>[^，,]{2,20}?)(?:和|与|跟|还是)(?P<f>[^，,]{2,20}?)"
    r"(?=的|在|，|,|哪|谁|相比|有什么|有何|都|分别|\W*\Z)",
    re.IGNORECASE,
)
_COMPARES_IN_CHINESE = re.compile(
    "比较|对比|相比|区别|不同|差别|异同|都是|分别|哪[个一家位种].{0,6}[更较最]|谁.{0,6}[更较先]"
)
_CUES = re.compile(
    r"\b(?:both|compare|(?:the )?differences? between|in terms of)\b"
    r"|比较|对比|一下|相比|有(?:什么|何)(?:区别|不同|差别)|的?区别|分别",
    re.IGNORECASE,
)
_CLAUSE = re.compile(r"(?!的)\w[\w .-]*")


@dataclass(frozen=True)
class Comparison:
    sides: tuple[str, ...]
    searches: tuple[str, ...]
    titled: bool  # each side is a document's title


def split_comparison(question: str, titles: Sequence[str]) -> Comparison | None:
    """`titles` are those of documents that the question names."""
    if len(question) > _MAX_QUESTION:
        return None
    matches = (match for title in titles for match in re.finditer(re.escape(title), question, re.IGNORECASE))
    spans = sorted({match.span() for match in matches})
    whole = [
        one for one in spans if not any(other != one and other[0] <= one[0] <= one[1] <= other[1] for other in spans)
    ]
    cued = (_COMPARES_IN_CHINESE if is_chinese(question) else _COMPARES).search(question)
    if (pair := _coordinated_pair(question, whole)) and (cued or not _LINKS.search(question, pair[0][1], pair[1][0])):
        return _split(question, pair, titled=True)
    if not cued:
        return None
    if match := _SPELLED_OUT.search(question):
        first, second = (match.span(name) for name, text in match.groupdict().items() if text)
        return _split(question, (first, second), titled=False)
    pair = _coordinated_pair(question, [(value.start, value.end) for value in values(question) if value.kind == "name"])
    return _split(question, pair, titled=False) if pair else None


Span = tuple[int, int]


def _coordinated_pair(question: str, spans: Sequence[Span]) -> tuple[Span, Span] | None:
    return next(((a, b) for a, b in pairwise(spans) if _JOINS.fullmatch(question, a[1], b[0])), None)


def _split(question: str, pair: tuple[Span, Span], titled: bool) -> Comparison | None:
    sides = tuple(question[start:end] for start, end in pair)
    if sides[0].casefold() == sides[1].casefold():
        return None
    rest = _CUES.sub(",", f"{question[: pair[0][0]]},{question[pair[1][1] :]}")
    return Comparison(sides, tuple(_keywords(side, rest, is_chinese(question)) for side in sides), titled)


def _keywords(side: str, rest: str, chinese: bool) -> str:
    """“Lisbon: older”. With one side cut out, a question would be no sentence."""
    if chinese:
        colon, aspects = "：", "，".join(clause for clause in _CLAUSE.findall(rest) if len(clause) > 1)
    else:
        colon, aspects = ": ", ", ".join(dict.fromkeys(phrases(rest)))
    return f"{side}{colon}{aspects}" if aspects else side
