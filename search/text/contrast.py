"""Contrast between two questions: a difference that changes what is asked, though an encoder hardly notices it."""

import re
from collections.abc import Callable, Set
from functools import lru_cache

from search.text.language import is_chinese
from search.text.names import names
from search.text.numbers import stated_numbers
from search.text.terms import content_terms, dice, terms

_OPPOSITES = """enable/disable activate/deactivate increase/decrease import/export upload/download upgrade/downgrade
    include/exclude encrypt/decrypt encode/decode attach/detach add/remove add/delete create/delete show/hide open/close
    start/stop start/end begin/end join/leave allow/block allow/deny accept/reject approve/reject grant/revoke buy/sell
    send/receive deposit/withdraw raise/lower borrow/return book/cancel before/after first/last early/late
    earliest/latest min/max minimum/maximum highest/lowest more/less over/under on/off in/out login/logout
    incoming/outgoing internal/external public/private domestic/international weekday/weekend
    开启/关闭 打开/关闭 开通/关闭 启用/禁用 启用/停用 开门/关门 开始/结束 启动/停止 增加/减少
    提高/降低 添加/删除 添加/移除 创建/删除 导入/导出 上传/下载 升级/降级 安装/卸载 加密/解密
    绑定/解绑 锁定/解锁 显示/隐藏 登录/退出 加入/退出 入职/离职 上班/下班 允许/禁止 预订/取消
    预约/取消 发送/接收 转入/转出 之前/之后 最早/最晚 最多/最少 最高/最低 上限/下限 国内/国外"""
_PAIRS = [pair.split("/") for pair in _OPPOSITES.split()]
_REVERSING_PREFIXES = ("un", "dis", "de", "non")
_NEGATION = re.compile(
    r"\b(?:not|no|never|without|cannot)\b|n['’]t\b|(?<![是能要可会用])不|(?<!有)没|未|无需|无法|取消"
)
_QUESTION_WORDS = {
    "who": "who|whom|whose|谁",
    "when": "when(?= (?:is|are|do|does|did|will|can|should|was)\\b)|what time|什么时候|何时|几点",
    "where": "where|哪里|哪儿|在哪",
    "why": "why|为什么|为何",
}
_PROPER_NOUNS = ("ns", "nr", "nt", "nrt")  # the tagger's places, people and organisations
_NEARLY_THE_SAME = 0.7  # of their terms


def opposed(question: str, other: str, is_name: Callable[[str], bool]) -> bool:
    """Whether each has a name, number or word that rules out the other's. `is_name` knows names in lower case."""
    ours, theirs = _read(question), _read(other)
    return (
        _each_has_its_own(ours.numbers, theirs.numbers)
        or _each_has_its_own(ours.asks_for, theirs.asks_for)
        or _has_opposites(ours, theirs)
        or _has_opposites(theirs, ours)
        or (ours.negated != theirs.negated and dice(ours.terms, theirs.terms) >= _NEARLY_THE_SAME)
        or bool(_own_names(ours, theirs.words, is_name) and _own_names(theirs, ours.words, is_name))
    )


def narrower(question: str, context: str, is_name: Callable[[str], bool]) -> bool:
    """Whether the question has a name or a number that the context lacks."""
    ours, theirs = _read(question), _read(context)
    return bool(ours.numbers - theirs.numbers or _own_names(ours, theirs.words, is_name))


class _Reading:
    def __init__(self, text: str) -> None:
        self.lower = text.casefold()
        self.terms = set(content_terms(_NEGATION.sub(" ", self.lower)))
        self.latin = set(re.findall(r"[a-zß-ž]+", self.lower))
        self.words = self.latin | set(terms(text))
        self.numbers = stated_numbers(text)
        self.negated = bool(_NEGATION.search(self.lower))
        self.asks_for = {
            kind for kind, words in _QUESTION_WORDS.items() if re.search(rf"(?<![a-z])(?:{words})(?![a-z])", self.lower)
        }
        self.names = {word.casefold() for name in _capitalised(text) for word in name.split()} | _chinese_names(text)

    def has(self, word: str) -> bool:
        if not word.isascii():
            return word in self.lower
        return word in self.latin or any(term in self.terms for term in terms(word))


_read = lru_cache(2_000)(_Reading)


def _capitalised(text: str) -> list[str]:
    """In a question that is typed as a title or in capitals, they show nothing."""
    words = re.findall(r"[A-Za-z]+", text)
    if len(words) > 3 and sum(word[0].isupper() for word in words) > 0.8 * len(words):
        return []
    return [name for sentence in re.split(r"[.!?]\s", text) for name in names(sentence)]


def _chinese_names(text: str) -> set[str]:
    if not is_chinese(text):
        return set()
    import rjieba  # its dictionary takes 40 MB

    return {word for word, tag in rjieba.tag(text) if tag in _PROPER_NOUNS and len(word) > 1}


def _own_names(reading: _Reading, other: Set[str], is_name: Callable[[str], bool]) -> list[str]:
    own = (word for word in reading.names | reading.latin if not set(terms(word)) <= other and word not in other)
    return [word for word in own if word in reading.names or (content_terms(word) and is_name(word))]


def _each_has_its_own(ours: Set[object], theirs: Set[object]) -> bool:
    return bool(ours - theirs and theirs - ours)


def _has_opposites(one: _Reading, other: _Reading) -> bool:
    reversed_words = [
        [word.removeprefix(prefix), word]
        for word in other.latin
        for prefix in _REVERSING_PREFIXES
        if word.startswith(prefix) and len(word) > len(prefix) + 2
    ]
    return any(
        one.has(word) and other.has(opposite) and not one.has(opposite) and not other.has(word)
        for word, opposite in (*_PAIRS, *reversed_words)
    )
