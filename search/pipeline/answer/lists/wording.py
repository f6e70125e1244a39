"""A question's words, as they are compared with cells and headings."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from search.text.language import UNSPACED, is_unspaced
from search.text.stopwords import CHINESE_QUESTION_WORDS, ENGLISH
from search.text.terms import query_terms

_TOKEN = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+|[<>≤≥≠]|!=|\++")
_CONTRACTION = re.compile(r"n['’]t\b")
_PLURAL = r"(?!(?:is|was|has|does|its|this|needs)\b)\w+[^\Wsu]s\b"
_ENUMERATION = re.compile(
    r"\b(?:enumerate|all|every|how many|number of)\b|^\W*(?:(?:please|can you|give me a) )*(?:list|count)\b"
    rf"|\b(?:which|what)(?: are(?: the)?)?(?: (?!(?:is|was|do|does|did|can|should|if)\b)[\w-]+){{0,3}}? {_PLURAL}"
    r"|列出|列举|哪些|哪几|所有|全部|有多少|有几|多少[个家条名位种项]",
    re.IGNORECASE,
)
# These ask for a list, or link its conditions, without being one.
_REQUEST = """list enumerate show give tell find get name please every each many number count total exist available
    row rows entry entries record records item items one ones people everyone anyone table sheet
    based located listed live lives work works""".split()
# "It" and "us" may be IT and US, and the others stand for what an earlier question selected.
_NEUTRAL = ENGLISH.union(_REQUEST) - {"it", "us", "them", "these", "those", "they", "than", "but", "both"}
_NEUTRAL_CHINESE = re.compile(
    "|".join(CHINESE_QUESTION_WORDS)
    + "|列出|列举|显示|找出|所有|全部|一共|总共|分别|一下|记录|位于|属于|来自|名单|以及|或者|[请给帮我的了是为在有都和与及或里中几个家条名位种项人]"
)
_NEGATIONS = frozenset(
    "not no non never without except excluding besides outside other but != ≠ 不 非 没 无 未 除".split()
)
_COMPARISONS = frozenset(
    """than over under above below before after since until between least most < > ≤ ≥ +
    于 超 过 以 前 后 至 到""".split()
)
_BOUNDS = frozenset("from to by 从".split())  # of a range, if a number follows


@dataclass(frozen=True)
class Word:
    """A word, or one Chinese character."""

    text: str
    key: str
    start: int
    neutral: bool  # it selects nothing

    @property
    def negates(self) -> bool:
        return not self.neutral and self.text.lower() in _NEGATIONS

    @property
    def compares(self) -> bool:
        return not self.neutral and self.text.lower() in _COMPARISONS

    @property
    def opens_range(self) -> bool:
        return self.text.lower() in _BOUNDS

    @property
    def is_capitalised(self) -> bool:
        return self.start > 0 and self.text != self.text.lower()


class Wording:
    def __init__(self, question: str) -> None:
        self.text = text = _CONTRACTION.sub(" not", unicodedata.normalize("NFKC", question))
        self.enumerates = bool(_ENUMERATION.search(text))
        neutral = {at for match in _NEUTRAL_CHINESE.finditer(text) for at in range(*match.span())}
        self.words = [
            Word(match[0], _key(match[0]), match.start(), match.start() in neutral or _is_neutral(match[0]))
            for match in _TOKEN.finditer(text)
        ]
        self.keys = tuple(word.key for word in self.words)
        self.content = {at for at, word in enumerate(self.words) if not word.neutral}  # places in `words`

    def found_in(self, texts: Iterable[str]) -> set[int]:
        """The places of the words that the texts have. A Chinese character counts only beside its neighbour."""
        found: set[int] = set()
        for own in map(keys, texts):
            pairs = set(pairwise(own))
            found |= {at for at, key in enumerate(self.keys) if key in own and (len(own) == 1 or not is_unspaced(key))}
            found |= {at + step for at, pair in enumerate(pairwise(self.keys)) if pair in pairs for step in (0, 1)}
        return found

    def phrases(self, places: Iterable[int]) -> list[str]:
        """The words at those places as they were typed, with neighbours joined."""
        runs: list[list[int]] = []
        for at in sorted(places):
            if runs and runs[-1][-1] == at - 1:
                runs[-1].append(at)
            else:
                runs.append([at])
        ends = ((self.words[run[0]], self.words[run[-1]]) for run in runs)
        return [self.text[first.start : last.start + len(last.text)] for first, last in ends]

    def weight(self, places: Iterable[int]) -> float:
        """How many words those are."""
        return word_count([self.keys[at] for at in places])


def keys(text: str) -> tuple[str, ...]:
    """Its words in order, each in the form that its other spellings and inflections have too."""
    return tuple(map(_key, _TOKEN.findall(unicodedata.normalize("NFKC", text))))


def word_count(words: Sequence[str]) -> float:
    return sum(0.5 if is_unspaced(word) else 1 for word in words)


@lru_cache(30_000)
def _key(word: str) -> str:
    if word.isdigit():
        return word.lstrip("0") or "0"
    return next(iter(query_terms(word)), word)


def _is_neutral(word: str) -> bool:
    return word.lower() in _NEUTRAL and not (len(word) > 1 and word.isupper())
