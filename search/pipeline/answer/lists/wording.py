"""A question's words, as they are compared with cells and headings."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from search.core.conversation import MARK
from search.text.language import UNSPACED, is_unspaced
from search.text.stopwords import CHINESE_QUESTION_WORDS, ENGLISH
from search.text.terms import query_terms

_TOKEN = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+|[<>≤≥≠]|!=|\++")
_CONTRACTION = re.compile(r"n['’]t\b")
_PLURAL = r"(?!(?:is|was|has|does|its|this|needs)\b)\w+[^\Wsu]s\b"
_COMMAND = re.compile(
    r"^\W*(?:(?:please|can you|give me a) )*(?:list|count|enumerate|(?:show|give|find)(?: me)? (?:all|every))\b"
    r"|列出|列举",
    re.IGNORECASE,
)
_COUNT = re.compile(r"\b(?:how many|number of)\b|有多少|有几|多少[个家条名位种项]", re.IGNORECASE)
_ENUMERATION = re.compile(
    r"\b(?:all|every)\b"
    rf"|\b(?:which|what)(?: are(?: the)?)?(?: (?!(?:is|was|do|does|did|can|should|if)\b)[\w-]+){{0,3}}? {_PLURAL}"
    r"|哪些|哪几|所有|全部",
    re.IGNORECASE,
)
_MEMBERS = re.compile(
    r"\b(?:which|what)(?: are(?: all)?(?: the)?)?(?: different)? (?:kinds|types|sorts) of\b"
    rf"|\b(?:which|what) (?:[\w-]+ ){{0,3}}{_PLURAL} (?:are there|are available|exist|(?:are|come) built.in)\b"
    r"|有哪些|有哪几",
    re.IGNORECASE,
)
_DEGREE = re.compile(r"\b(?:more|less|fewer) than\b", re.IGNORECASE)
# These ask for a list, or link its conditions, without being one.
_REQUEST = """list enumerate show give tell find get name please every each many number count total exist available
    row rows entry entries record records item items one ones people everyone anyone table sheet
    based located listed live lives work works mention mentions contain contains""".split()
_REQUEST_CHINESE = """列出 列举 显示 找出 所有 全部 一共 总共 分别 一下 记录 名单 位于 属于 来自 提到 包含 以及 或者
    请 给 帮 我 的 了 是 为 在 有 都 和 与 及 或 里 中 几 个 家 条 名 位 种 项 人""".split()
# "It" and "us" may be IT and US, and "them" and its like stand for what an earlier question selected.
_NEUTRAL = ENGLISH.union(_REQUEST) - {"it", "us", "them", "these", "those", "they", "than", "but", "both"}
_NEUTRAL_CHINESE = re.compile("|".join((*CHINESE_QUESTION_WORDS, *_REQUEST_CHINESE)))
_NEGATION = re.compile(
    r"\b(?:not?|non|never|without|except|excluding|besides|outside|other|but)\b|!=|[≠不非没无未除]", re.IGNORECASE
)
_COMPARISON = re.compile(
    r"\b(?:(?:\w+ )?than|over|under|above|below|before|after|since|until|between|least|most)\b|[<>≤≥]|(?<=\d)\+"
    r"|超过|[大小高低多少早晚]于|[以之][上下前后间]|至少|最多|不到",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Word:
    """A word, or one Chinese character."""

    text: str
    start: int

    @property
    def is_neutral(self) -> bool:
        return self.text.lower() in _NEUTRAL and not (len(self.text) > 1 and self.text.isupper())

    @property
    def is_capitalised(self) -> bool:
        return self.start > 0 and self.text != self.text.lower()


class Wording:
    def __init__(self, question: str) -> None:
        self.text = text = _CONTRACTION.sub(" not", unicodedata.normalize("NFKC", question))
        tokens = list(_TOKEN.finditer(text))

        def places(pattern: re.Pattern[str]) -> set[int]:
            offsets = {offset for match in pattern.finditer(text) for offset in range(*match.span())}
            return {at for at, token in enumerate(tokens) if token.start() in offsets}

        self.commands = bool(_COMMAND.search(text))  # it is an order to list
        self.counts = bool(_COUNT.search(text))
        self.enumerates = self.commands or self.counts or bool(_ENUMERATION.search(text))
        self.wants_members = self.commands or bool(_MEMBERS.search(text))  # one fact cannot answer it
        self.words = [Word(token[0], token.start()) for token in tokens]
        self.keys = tuple(_key(word.text) for word in self.words)
        # Sets of places in `words`.
        self.content = {at for at, word in enumerate(self.words) if not word.is_neutral} - places(_NEUTRAL_CHINESE)
        self.content |= places(_DEGREE)
        self.numbers = {at for at, key in enumerate(self.keys) if key.isdigit()}
        self.negations, self.comparisons = places(_NEGATION) & self.content, places(_COMPARISON) & self.content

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

    def turn_of(self, place: int) -> int:
        """Which of a conversation's questions a word is from, where later ones narrow the first."""
        return self.text.count(MARK, 0, self.words[place].start)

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
