"""Language and script detection, as far as the choice of models and wording needs it."""

import re

from search.text.stopwords import ENGLISH

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002fa1f"
UNSPACED = HAN + "\u3040-\u30ff\uac00-\ud7af\u0e00-\u0e7f"  # with kana, hangul and Thai

# For layout: with CJK punctuation, and without hangul and Thai, whose lines wrap at spaces.
FULL_WIDTH = re.compile("[\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]")

_HAN = re.compile(f"[{HAN}]")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_WORD = re.compile(rf"[^\W\d_{UNSPACED}]+")
_OTHER_SCRIPT = re.compile("[\u0400-\u1dff]{2}")  # Greek is left out: English formulas are full of it
# Frequent function words of French, German, Spanish, Portuguese, Italian and Dutch that English does not use.
_OTHER_LATIN = frozenset(
    "le les des une est dans pour qui que sur avec sont der die das und ist nicht ein eine mit den auf für von zu "
    "los las una por con para del como em não uma são che il della di sono het een niet zijn voor".split()
)
_SAMPLE = 50_000


def is_chinese(text: str) -> bool:
    """Whether a question is put in Chinese, however many English names it holds."""
    han = 0 if text.isascii() else len(_HAN.findall(text))
    return han > 0 and han > 2 * sum(word in ENGLISH for word in _WORD.findall(text.lower()))


def foreign_share(text: str) -> float:
    """Roughly how much of the text is in a language other than English, from 0 to 1."""
    sample = text[:: len(text) // _SAMPLE + 1] if _UNSPACED.search(text) else text[:_SAMPLE]
    words = _WORD.findall(sample.lower())
    unspaced = len(_UNSPACED.findall(sample)) / 1.6  # characters in a Chinese word
    other_latin = sum(word in _OTHER_LATIN for word in words)
    if other_latin > max(2, sum(word in ENGLISH for word in words)):
        return 1.0
    foreign = unspaced + sum(bool(_OTHER_SCRIPT.match(word)) for word in words)
    return foreign / max(1.0, unspaced + len(words))


def width(text: str) -> int:
    """Length in Latin letters: a Chinese character takes about as long to read as two and a half."""
    return len(text) if text.isascii() else len(text) + 3 * len(_UNSPACED.findall(text)) // 2


def is_unspaced(term: str) -> bool:
    return bool(_UNSPACED.match(term))
