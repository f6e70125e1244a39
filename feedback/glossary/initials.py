"""Abbreviations: a word of a question that is the initials of a phrase in the passage that answers it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from feedback.glossary import words
from feedback.glossary.words import Idf, Token
from search.core.glossary import Definition, fold
from search.text.common_words import COMMON

_MOST_LETTERS = 6
_LINKS = frozenset("of and for the to in on".split())  # they may give a letter, as in ToS, or none, as in DOJ


def abbreviations(question: str, heading: str, passage: str, idf: Idf) -> Iterator[Definition]:
    """`heading` is all that stands above the passage, its title included."""
    text = f"{heading}\n{passage}"
    for word in dict.fromkeys(token[0] for token in words.tokens(question)):
        if not _may_abbreviate(word, question, idf) or Definition(word, "").spans(text):
            continue
        runs = (clause[at : at + 2 * len(word)] for clause in words.clauses(text) for at in range(len(clause)))
        spelled = [words.text_of(phrase) for run in runs if (phrase := spelling(word, run))]
        counts = Counter(map(fold, spelled))
        if len(word) == 2:  # any passage has two such words by chance
            spelled = [each for each in spelled if each.istitle() or each in heading or counts[fold(each)] > 1]
        most = max((counts[fold(each)] for each in spelled), default=0)
        best = {fold(each): each for each in spelled if counts[fold(each)] == most}
        if len(best) == 1:
            yield Definition(word.upper() if word.islower() else word, words.as_meaning(*best.values()))


def spelling(letters: str, run: Sequence[Token]) -> Sequence[Token]:
    """The opening words of the run whose initials are the letters. None, if they spell something else."""
    left = fold(letters)
    for at, token in enumerate(run):
        word = fold(token[0])
        links = at > 0 and word in _LINKS
        if words.is_function_word(token[0]) and not links:
            break
        if word[0] == left[0] and not (links and len(left) == 1):
            left = left[1:]
            if not left:
                return run[: at + 1]
        elif not links:
            break
    return ()


def _may_abbreviate(word: str, question: str, idf: Idf) -> bool:
    """It has capitals of its own, or else it is no word that the documents or everyday English have."""
    if not (2 <= len(word) <= _MOST_LETTERS and word.isascii() and word.isalpha()):
        return False
    if word[1:] != word[1:].lower():
        return bool(Definition(word, "").spans(question))
    return fold(word) not in COMMON and words.is_unknown(word, idf)
