"""How close a short answer is to the expected one, as SQuAD scores it. Chinese goes by characters."""

from collections import Counter

from search.text.values import fold_text

_ARTICLES = ("a", "an", "the")


def exact_match(answer: str, expected: str) -> float:
    return float(_words(answer) == _words(expected))


def f1(answer: str, expected: str) -> float:
    ours, theirs = Counter(_words(answer)), Counter(_words(expected))
    return 2 * (ours & theirs).total() / max(1, ours.total() + theirs.total())


def _words(text: str) -> list[str]:
    return [word for word in fold_text(text).split() if word not in _ARTICLES]
