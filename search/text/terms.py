"""Tokenization into search terms: English stems, whole identifiers, and Chinese characters and bigrams."""

import re
import sys
import threading
import unicodedata
from collections.abc import Set
from functools import lru_cache

import Stemmer

from search.text.language import UNSPACED
from search.text.stopwords import CHINESE_QUESTION_WORDS, ENGLISH

LONGEST_TERM = 64

_SHORT = 20
_LONGEST_CACHED = 2_500  # characters: a passage with its headings
_PART = rf"[^\W_{UNSPACED}]+"
_TOKEN = re.compile(rf"([{UNSPACED}]+)|({_PART}(?:(?:[-_./:@]|(?<=\d),(?=\d{{3}}(?!\d))){_PART})*)")
_SEPARATOR = re.compile(r"[-_./:@]")
_OPTIONAL_SEPARATOR = re.compile(r"(?<!\d)[-_./:]|[-_./:](?!\d)")  # between digits it tells 1.23 from 12.3
_DIGIT = re.compile(r"\d")
_RUN = re.compile(r"\d+|\D+")
_ORDINAL_OR_DECADE = re.compile(r"\d+(?:st|nd|rd|th|s)")
_VERSION = re.compile(r"(?<!\d)\d+(?:\.\d+)+")
_VERSION_PREFIX = re.compile(r"(?<![^\W_])(?:v|ver|version)\.?(?=\d+\.\d)")
_CODE = re.compile(r"(?<![A-Za-z\d])[A-Z]{2,}[-_]?(\d{3,})(?![A-Za-z\d])")
# Every accent but those of ä, ö, ü and å, which have two spellings in ASCII.
_ACCENT = re.compile("(?<![aouAOU])\u0308|(?<![aA])\u030a|[\u0300-\u0307\u0309\u030b-\u036f\u00ad]")
_PLAIN = str.maketrans("äöüåøđðłħŧŋıəĸ", "aouaoddlhtniek") | str.maketrans({"æ": "ae", "œ": "oe", "þ": "th"})
_DIGRAPHS = _PLAIN | str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe", "đ": "dj"})
_QUESTION_WORD = re.compile("|".join(CHINESE_QUESTION_WORDS))
# Of function words, with or without the apostrophe.
_CONTRACTION = re.compile(
    r"(?:(?<!\S)(?:(?i:what|who|where|when|how|why|that|there)s|[Ii]m|[Ii]ve)|(?<=\w)['’](?:m|re|ve|ll|d))(?=[\s,?!]|$)"
)
_local = threading.local()  # a stemmer keeps state, so threads cannot share one


def terms(text: str) -> list[str]:
    """The terms of a passage, in order and with repeats. "Köln" gives both "koeln" and "koln"."""
    return list((_cached_terms if len(text) <= _LONGEST_CACHED else _indexed_terms)(text))


def content_terms(text: str) -> list[str]:
    """The distinct terms that say what a query is about, each in one spelling. There may be none."""
    return list((_cached_content_terms if len(text) <= _LONGEST_CACHED else _content_terms)(text))


def query_terms(text: str) -> list[str]:
    """What to search for: "to be or not to be" has little else than its function words."""
    return content_terms(text) or list(dict.fromkeys(_terms(text) or _terms(text, keep_stopwords=True)))


def dice(ours: Set[str], theirs: Set[str]) -> float:
    """The share of two sets of terms that is common to them."""
    return 2 * len(ours & theirs) / max(1, len(ours) + len(theirs))


def digraph_spellings(text: str) -> dict[str, str]:
    """The second spelling of each term that has one: "Köln" gives "koeln" for "koln"."""
    if text.isascii():
        return {}
    return {
        _stem(plain): _stem(spelled)
        for word in re.findall(_PART, _normalize(text))
        if (plain := word.translate(_PLAIN)) != (spelled := word.translate(_DIGRAPHS))
    }


def code_parts(word: str) -> list[str]:
    """The letters and digits of a code such as "ppr9087". Those of "h2o" or of a hash mean nothing apart."""
    runs = _RUN.findall(word)
    is_code = word.isalnum() and len(runs) in (2, 3) and max(map(len, runs)) >= 3
    return runs if is_code and not _ORDINAL_OR_DECADE.fullmatch(word) else []


def codes(text: str) -> set[str]:
    """The numbers of codes such as `KB-4417` or `KB4417`, for which a near match is a wrong one."""
    return set(_CODE.findall(unicodedata.normalize("NFKC", text)))


def _indexed_terms(text: str) -> tuple[str, ...]:
    return tuple(_terms(text, digraphs=True) or _terms(text, digraphs=True, keep_stopwords=True))


def _content_terms(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_terms(_QUESTION_WORD.sub(" ", _CONTRACTION.sub(" ", text)))))


def _normalize(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    return text.casefold()


def _terms(text: str, digraphs: bool = False, keep_stopwords: bool = False) -> list[str]:
    tokens: list[str] = []
    for piece in text.split():
        tokens += (_cached_piece_terms if len(piece) <= _SHORT else _piece_terms)(piece, digraphs, keep_stopwords)
    return tokens


def _piece_terms(piece: str, digraphs: bool, keep_stopwords: bool) -> tuple[str, ...]:
    """Of a stretch between white space."""
    tokens: list[str] = []
    for run, word in _TOKEN.findall(_normalize(piece)):
        tokens += (*run, *map(str.__add__, run, run[1:])) if run else _word_terms(word, digraphs, keep_stopwords)
    return tuple(map(sys.intern, tokens))  # so that cached ones share memory


def _word_terms(word: str, digraphs: bool, keep_stopwords: bool) -> tuple[str, ...]:
    if word.isascii() and word.isalpha():
        return (_stem(word),) if keep_stopwords or word not in ENGLISH else ()
    spelled = digraph_spellings(word).values() if digraphs and not word.isascii() else ()
    word = _VERSION_PREFIX.sub("", word.translate(_PLAIN).replace(",", ""))
    parts = [piece for part in _SEPARATOR.split(word) for piece in (part, *code_parts(part))]
    stems = [_stem(part) for part in parts if keep_stopwords or part not in ENGLISH]
    wholes = dict.fromkeys(whole[:LONGEST_TERM] for whole in _identifiers(word))
    return (*spelled, *wholes, *stems)


def _identifiers(word: str) -> list[str]:
    """What is kept whole of a word with separators. A code is joined up, as people may or may not type them."""
    if not _SEPARATOR.search(word):
        return []
    if _DIGIT.search(word):
        return [_OPTIONAL_SEPARATOR.sub("", word), *_VERSION.findall(word)]
    return [word] if "_" in word or "@" in word else []


def _stem(word: str) -> str:
    if not hasattr(_local, "stem"):
        _local.stem = Stemmer.Stemmer("english").stemWord
    word = word[:LONGEST_TERM]
    return word if _DIGIT.search(word) else _local.stem(word)


# The stages of a search read the same passages and sentences many times, and so do later searches.
_cached_terms = lru_cache(16_000)(_indexed_terms)
_cached_content_terms = lru_cache(2_000)(_content_terms)
_cached_piece_terms = lru_cache(50_000)(_piece_terms)
