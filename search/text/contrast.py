"""Contrast between two questions: a difference that changes what is asked, though an encoder hardly notices it."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

from search.text.chinese_words import PLACE, PROPER_NOUNS, tagged_words
from search.text.language import is_chinese
from search.text.names import names
from search.text.numbers import offered_numbers, stated_numbers
from search.text.terms import content_terms, dice, terms

_OPPOSITES = """enable/disable activate/deactivate increase/decrease import/export upload/download upgrade/downgrade
    include/exclude encrypt/decrypt encode/decode attach/detach add/remove add/delete create/delete show/hide open/close
    start/stop start/end begin/end join/leave allow/block allow/deny accept/reject approve/reject grant/revoke buy/sell
    send/receive deposit/withdraw raise/lower borrow/return book/cancel before/after first/last early/late
    earliest/latest min/max minimum/maximum highest/lowest more/less over/under on/off in/out login/logout
    incoming/outgoing internal/external public/private domestic/international weekday/weekend arrive/leave
    arrive/depart create/revoke request/return run/skip start/finish
    开启/关闭 打开/关闭 开通/关闭 启用/禁用 启用/停用 开门/关门 开始/结束 启动/停止 增加/减少
    提高/降低 添加/删除 添加/移除 创建/删除 导入/导出 上传/下载 升级/降级 安装/卸载 加密/解密
    绑定/解绑 锁定/解锁 显示/隐藏 登录/退出 加入/退出 入职/离职 上班/下班 允许/禁止 预订/取消
    预约/取消 发送/接收 转入/转出 之前/之后 最早/最晚 最多/最少 最高/最低 上限/下限 国内/国外
    最大/最小 连接/断开 申请/撤销 冻结/解冻 生效/废止 迟到/早退 发布/回滚 开通/取消 买/卖"""
_PAIRS = [pair.split("/") for pair in _OPPOSITES.split()]
_REVERSING_PREFIXES = ("un", "dis", "de", "non")
_NEGATION = re.compile(
    r"\b(?:not|no|never|without|cannot|(?:do|does|did|is|are|was|ca|wo)n['’]?t)\b|n['’]t\b"
    r"|(?<![是能要可会用])不|(?<!有)没|未|无需|无法"
)
_QUESTION_WORDS = {
    "who": re.compile(r"^who(?:m|s|se)?\b|谁"),
    "when": re.compile(r"^whens?\b|\b(?:what|which) (?:time|day|date)s?\b|什么时候|啥时候|何时|几点|几号|哪天"),
    "where": re.compile(r"^wheres?\b|哪里|哪儿|在哪"),
    "why": re.compile(r"^why\b|为什么|为何|为啥"),
    "how": re.compile(r"^how (?:do|can|should|to)\b|怎么(?!样)|如何|怎样"),
    "how much": re.compile(r"^how (?:much|many)\b(?! (?:time|notice|days|weeks|hours))|多少钱"),
}
# "How do I get a laptop?", "Who gives out laptops?" and "Where do I get one?" are one need.
_MAY_MEAN_THE_SAME = ({"how", "who"}, {"how", "where"})
_REGION = re.compile(r"\bin the ([A-Z]{2,3})\b")
_DIRECTION = re.compile(r"\b(from|to) (?:the |an? |my )?(\w+)")
_INFINITIVE = re.compile(
    r"\b(?:how|who|where|when|what|have|has|got|needs?|want|able|allowed|ok|okay|going|possible) to\b"
)
_TOWARDS = re.compile(r"\b(?:in)?to\b|到|成")
_LATIN = re.compile(r"[A-Za-zÀ-ž]+")
_NEARLY_THE_SAME = 0.7  # of their terms


def opposed(question: str, other: str, is_name: Callable[[str], bool]) -> bool:
    """Whether each has a name, number or word that rules out the other's. `is_name` knows names in lower case."""
    ours, theirs = _read(question), _read(other)
    return (
        bool(ours.numbers - theirs.possible_numbers and theirs.numbers - ours.possible_numbers)
        or _ask_for_different_things(ours, theirs)
        or _has_opposites(ours, theirs)
        or _has_opposites(theirs, ours)
        or (ours.negated != theirs.negated and dice(ours.terms, theirs.terms) >= _NEARLY_THE_SAME)
        or _is_reversed(ours, theirs)
        or (
            _has_own_name(ours, theirs, ours.name_words, is_name)
            and _has_own_name(theirs, ours, theirs.name_words, is_name)
        )
    )


def narrower(question: str, context: str, is_name: Callable[[str], bool]) -> bool:
    """Whether the question has a name or a number that the context lacks. An acronym may be spelt out there."""
    ours, theirs = _read(question), _read(context)
    return bool(ours.numbers - theirs.possible_numbers) or _has_own_name(ours, theirs, ours.sure_names, is_name)


def asks_for_more(question: str, other: str) -> bool:
    """Whether it asks who, when, where or the like, and the other does not."""
    return bool(_read(question).asks_for - _read(other).asks_for)


class _Reading:
    def __init__(self, text: str) -> None:
        self.lower = text.casefold()
        self.terms = set(content_terms(_NEGATION.sub(" ", self.lower)))
        self.latin = set(_LATIN.findall(self.lower))
        self.numbers, self.possible_numbers = stated_numbers(text), offered_numbers(text)
        self.negated = bool(_NEGATION.search(self.lower))
        self.asks_for = {kind for kind, pattern in _QUESTION_WORDS.items() if pattern.search(self.lower)}
        without_infinitives = _INFINITIVE.sub(" ", self.lower)
        self.directions = {(way, word) for way, word in _DIRECTION.findall(without_infinitives)}
        *origin, destination = _TOWARDS.split(without_infinitives)
        self.destination = set(content_terms(destination) if origin else ())
        capitalised, tagged = _capitalised(text), [(word, tag) for word, tag in tagged_words(text) if len(word) > 1]
        self.name_words = [word for name in capitalised for word in name.split()]
        self.name_words += [word for word, tag in tagged if tag in PROPER_NOUNS]
        self.sure_names = [name for name in capitalised if any(word.istitle() for word in _LATIN.findall(name))]
        self.sure_names += [word for word, tag in tagged if tag == PLACE] + _REGION.findall(text)
        self.lower_case = {word for word in _LATIN.findall(text) if word.islower() and content_terms(word)}

    @cached_property
    def listed_opposites(self) -> list[list[str]]:
        return [pair for pair in _PAIRS if self.has(pair[0])]

    def has(self, word: str) -> bool:
        is_plain = word.isascii() and word.isalpha()
        return word.casefold() in (self.latin if is_plain else self.lower) or (
            not is_chinese(word) and not self.terms.isdisjoint(terms(word))
        )


_read = lru_cache(2_000)(_Reading)


def _capitalised(text: str) -> list[str]:
    """In a question that is typed as a title or in capitals, they show nothing."""
    words = _LATIN.findall(text)
    if len(words) > 3 and all(word[0].isupper() or len(word) <= 3 for word in words) and words[1][0].isupper():
        return []
    return [name for sentence in re.split(r"[.!?]\s|\n", text) for name in names(sentence)]


def _has_own_name(reading: _Reading, other: _Reading, known: Sequence[str], is_name: Callable[[str], bool]) -> bool:
    if not all(map(other.has, known)):
        return True
    return any(is_name(word) for word in sorted(reading.lower_case) if not other.has(word))


def _ask_for_different_things(one: _Reading, other: _Reading) -> bool:
    each_has_its_own = bool(one.asks_for - other.asks_for and other.asks_for - one.asks_for)
    differing = one.asks_for ^ other.asks_for
    if differing == {"how", "why"} and one.negated != other.negated:  # "Why can't I print?", "How do I print?"
        return False
    return each_has_its_own and differing not in _MAY_MEAN_THE_SAME


def _is_reversed(one: _Reading, other: _Reading) -> bool:
    """Gifts to suppliers, and gifts from them. Or the same words, with two of them changing sides of a "to"."""
    turned = {("to" if way == "from" else "from", word) for way, word in one.directions}
    if (turned & other.directions) - one.directions:
        return True
    ours, theirs = one.destination - other.destination, other.destination - one.destination
    return bool(ours & other.terms and theirs & one.terms) and dice(one.terms, other.terms) >= _NEARLY_THE_SAME


def _has_opposites(one: _Reading, other: _Reading) -> bool:
    reversed_words = [
        [word.removeprefix(prefix), word]
        for word in other.latin
        for prefix in _REVERSING_PREFIXES
        if word.startswith(prefix) and len(word) > len(prefix) + 2
    ]
    return any(
        one.has(word) and other.has(opposite) and not one.has(opposite) and not other.has(word)
        for word, opposite in (*one.listed_opposites, *reversed_words)
    )
