"""Words and phrases, as the rules for proposals read them."""

import re
from collections.abc import Callable, Iterator, Sequence

from search.core.glossary import fold
from search.text.language import UNSPACED, is_unspaced
from search.text.stopwords import CHINESE_QUESTION_WORDS, ENGLISH
from search.text.terms import content_terms

Token = re.Match[str]  # a word, or one Chinese character
Idf = Callable[[Sequence[str]], dict[str, float]]

_TOKEN = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+(?:['’][a-z]+)?")
_PARTICLES = frozenset("的了是在有和与我你能要吗呢几")
_QUESTION_WORD = re.compile("|".join((*CHINESE_QUESTION_WORDS, "多久", "可以")))


def tokens(text: str) -> list[Token]:
    return list(_TOKEN.finditer(text))


def text_of(run: Sequence[Token]) -> str:
    return run[0].string[run[0].start() : run[-1].end()] if run else ""


def clauses(text: str) -> Iterator[list[Token]]:
    """Runs of words with no punctuation, line break or Chinese question word between them."""
    run: list[Token] = []
    for token in tokens(_QUESTION_WORD.sub(",", text)):
        if run and token.string[run[-1].end() : token.start()] not in ("", " ", "-"):
            yield run
            run = []
        run.append(token)
    if run:
        yield run


def is_function_word(word: str) -> bool:
    """IT, in capitals, is not."""
    return word in _PARTICLES or (fold(word) in ENGLISH and not (len(word) > 1 and word.isupper()))


def is_phrase(run: Sequence[Token], most_words: int) -> bool:
    """Whether it is short, and starts and ends with a word that says something. Two characters count as a word."""
    size = sum(0.5 if is_unspaced(token[0]) else 1 for token in run)
    return 1 <= size <= most_words and not (is_function_word(run[0][0]) or is_function_word(run[-1][0]))


def is_unknown(words: str, idf: Idf) -> bool:
    """Whether no document has one of the words."""
    wanted = content_terms(words)
    return len(idf(wanted)) < len(wanted)


def as_meaning(phrase: str) -> str:
    """Without a capital that only opens a sentence or a heading."""
    first, _, rest = phrase.partition(" ")
    return phrase.lower() if first.istitle() and rest.islower() else phrase
