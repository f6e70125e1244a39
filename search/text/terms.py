"""Tokenization into search terms: English stems, whole identifiers, and Chinese characters and bigrams."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

from search.text.language import UNSPACED
from search.text.stopwords import CHINESE_QUESTION_WORDS, ENGLISH

LONGEST_TERM = 64

_SHORT = 20
_PART = rf"[^\W_{UNSPACED}]+"
_TOKEN = re.compile(rf"([{UNSPACED}]+)|({_PART}(?:(?:[-_./:@]|(?<=\d),(?=\d{{3}}(?!\d))){_PART})*)")
_SEPARATOR = re.compile(r"[-_./:@]")
_IDENTIFIER = re.compile(r"[\d_@]")
_CODE = re.compile(r"(?<![A-Za-z])[A-Z]{2,}[-_](\d{3,})(?![A-Za-z\d])")
_ACCENT = re.compile("[\u0300-\u036f\u00ad]")
_QUESTION_WORD = re.compile("|".join(CHINESE_QUESTION_WORDS))
_local = threading.local()  # a stemmer keeps state, so threads cannot share one


def terms(text: str) -> list[str]:
    """The terms of a passage, in order and with repeats."""
    return _terms(text, keep_stopwords=False) or _terms(text, keep_stopwords=True)


def content_terms(text: str) -> list[str]:
    """The distinct terms that say what a query is about. There may be none."""
    return list(dict.fromkeys(_terms(_QUESTION_WORD.sub(" ", text), keep_stopwords=False)))


def query_terms(text: str) -> list[str]:
    """What to search for: "to be or not to be" has little else than its function words."""
    return content_terms(text) or list(dict.fromkeys(terms(text)))


def codes(text: str) -> set[str]:
    """The numbers of codes such as `KB-4417`, for which a near match is a wrong one."""
    return set(_CODE.findall(unicodedata.normalize("NFKC", text)))


def _terms(text: str, keep_stopwords: bool) -> list[str]:
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    tokens: list[str] = []
    for run, word in _TOKEN.findall(text.casefold()):
        if run:
            tokens += run
            tokens += map(str.__add__, run, run[1:])
        else:
            tokens += (_cached_word_terms if len(word) <= _SHORT else _word_terms)(word, keep_stopwords)
    return tokens


def _word_terms(word: str, keep_stopwords: bool) -> tuple[str, ...]:
    if not hasattr(_local, "stem"):
        _local.stem = Stemmer.Stemmer("english").stemWord
    word = word.replace(",", "")
    parts = _SEPARATOR.split(word)
    whole = [word[:LONGEST_TERM]] if len(parts) > 1 and _IDENTIFIER.search(word) else []
    return (*whole, *(_local.stem(part[:LONGEST_TERM]) for part in parts if keep_stopwords or part not in ENGLISH))


_cached_word_terms = lru_cache(30_000)(_word_terms)
