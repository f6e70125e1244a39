"""Synonyms from plan edits: a search in which one short stretch was replaced by another."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import takewhile

from feedback.glossary import initials, words
from feedback.glossary.words import Idf, Token
from search.core.conversation import own_words
from search.core.glossary import Definition, fold
from search.text.language import is_unspaced

_TERM_WORDS, _MEANING_WORDS = 3, 6
_SLIP = 0.8  # the likeness of two spellings of one word


def replacement(before: str, after: str, idf: Idf) -> Definition | None:
    """The documents must have the new words. The old ones must be unknown to them, or be the new ones' initials."""
    for old, new in _differences(words.tokens(own_words(before)), words.tokens(own_words(after))):
        if not (words.is_phrase(old, _TERM_WORDS) and words.is_phrase(new, _MEANING_WORDS)):
            continue
        term, meaning = words.text_of(old), words.text_of(new)
        if words.is_unknown(meaning, idf):
            continue
        abbreviates = len(term) > 1 and len(initials.spelling(term, new)) == len(new)
        if abbreviates or (words.is_unknown(term, idf) and not _is_other_change(term, meaning)):
            return Definition(term, meaning)
    return None


def _differences(old: Sequence[Token], new: Sequence[Token]) -> Iterator[tuple[Sequence[Token], Sequence[Token]]]:
    """What is left between the shared opening and ending, and then that with a shared Chinese character or two.

    Two Chinese words often share a character, as 年假 and 带薪年休假 do.
    """
    start = _shared(old, new)
    end = _shared(old[start:][::-1], new[start:][::-1])
    gone, come = old[start : len(old) - end], new[start : len(new) - end]
    if not come or (not gone and len(come) > 1):  # words were only dropped or added
        return
    yield _trimmed(gone), _trimmed(come)
    for left, right in ((0, 1), (1, 0), (1, 1)):
        if left <= start and right <= end:
            wider = old[start - left : len(old) - end + right]
            if len(gone) < 2 and all(is_unspaced(token[0]) for token in wider):
                yield wider, new[start - left : len(new) - end + right]


def _shared(one: Sequence[Token], other: Sequence[Token]) -> int:
    return len(list(takewhile(bool, (fold(a[0]) == fold(b[0]) for a, b in zip(one, other, strict=False)))))


def _trimmed(run: Sequence[Token]) -> Sequence[Token]:
    telling = [at for at, token in enumerate(run) if not words.is_function_word(token[0])]
    return run[telling[0] : telling[-1] + 1] if telling else ()


def _is_other_change(term: str, meaning: str) -> bool:
    """Whether it mends a slip, or asks about another name or number."""
    is_slip = term.isascii() and SequenceMatcher(None, fold(term), fold(meaning)).ratio() >= _SLIP
    return is_slip or (term.istitle() and meaning.istitle()) or any(map(str.isdigit, term + meaning))
