"""Names and phrases in a question, as far as capitals and function words show them."""

import re
from collections.abc import Callable

from search.text.language import HAN
from search.text.stopwords import ENGLISH

_WORD = re.compile(rf"[^\W{HAN}]+(?:[-.][^\W{HAN}]+)*")
_YEAR = re.compile(r"(?<![\d.,])(?:1[5-9]|20)\d\d(?![\d.,]\d|\d|s)")
_FILLER = ENGLISH | {"many", "much", "long", "often", "tell", "explain", "describe", "please", "must", "may", "not"}


def names(text: str) -> list[str]:
    """Capitalised words, apart from one that only opens the sentence."""
    first = match[0] if (match := _WORD.search(text)) else ""
    return phrases(text, lambda word: word != word.lower() and (word != first or not word.istitle()))


def years(text: str) -> list[str]:
    return _YEAR.findall(text)


def phrases(text: str, wanted: Callable[[str], bool] = bool) -> list[str]:
    """Stretches of adjacent content words that pass the test."""
    spans: list[list[int]] = []
    for word in _WORD.finditer(text):
        if word[0].lower() in _FILLER or not wanted(word[0]):
            continue
        if spans and text[spans[-1][1] : word.start()] == " ":
            spans[-1][1] = word.end()
        else:
            spans.append([word.start(), word.end()])
    return [text[start:end] for start, end in spans]
