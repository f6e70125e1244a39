"""Spelling correction: a slip of the keyboard becomes the collection's word that was meant.

A word that the collection lacks is seldom a slip, and no word list is installed. But a model's tokenizer keeps a common
word whole and cuts a slip into pieces, so the number of pieces tells them apart. And the word that was meant is in
the passages that the question's other words find.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from string import ascii_lowercase

from search.core.corpus import Corpus
from search.core.glossary import NO_GLOSSARY, Glossary
from search.core.query_terms import QueryTerms
from search.core.question import Filters
from search.text.names import names
from search.text.terms import content_terms

TokenCounter = Callable[[Sequence[str]], list[int]]

_MAX_CORRECTIONS = 3
_LONG = 8  # letters: so long a word seldom has a sound neighbour, so less must speak for its correction
_PASSAGES = 20  # that are read for the word that was meant
_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_MISTAKEN = {*(pair for row in _KEYBOARD for pair in pairwise(row)), ("a", "e"), ("e", "i")}  # one for the other
_WORD = re.compile(r"(?<![\w\-./@`'’])[A-Za-z][a-z]{4,19}(?![\w\-/@`]|[.'’]\w)")  # not a piece of code or of a path


def respell(text: str, corpus: Corpus, count: TokenCounter, glossary: Glossary = NO_GLOSSARY) -> str:
    named = " ".join(names(text)).split()  # Marta is no slip for Maria
    for match in glossary.matches(text):
        named += _WORD.findall(text[match.start : match.end])
    stems = {word: stem for word in _WORD.findall(text) if word not in named for stem in content_terms(word)}
    known = corpus.idf(sorted({*stems.values()}))
    # “Vesting” has two pieces, and is sound because “vest” has one.
    slips = [word for word, stem in stems.items() if stem not in known and min(_pieces(count, word, stem)) > 1]
    if not slips:
        return text
    context = QueryTerms(corpus, text).weights
    corrections = {word: _correction(word, context, corpus, count) for word in slips[:_MAX_CORRECTIONS]}
    return _WORD.sub(lambda word: corrections.get(word[0], word[0]), text)


def _correction(word: str, context: Mapping[str, float], corpus: Corpus, count: TokenCounter) -> str:
    """The commonest word of the collection that is one slip away and is likelier, or else the word itself."""
    stems = {variant: stem for variant in _one_slip_from(word) for stem in content_terms(variant)}
    idf = corpus.idf(sorted({*stems.values()}))
    near = [variant for variant, stem in stems.items() if stem in idf]
    own, *others = _pieces(count, word, *near)
    likelier = [variant for variant, pieces in zip(near, others, strict=True) if pieces < own + (len(word) >= _LONG)]
    if not likelier:
        return word
    alone = {stems[variant]: 1.0 for variant in likelier}
    written = _words_found(context if context and len(word) < _LONG else alone, corpus)
    meant = (variant for variant in likelier if variant.lower() in written)
    return min(meant, key=lambda variant: idf[stems[variant]], default=word)


def _one_slip_from(word: str) -> list[str]:
    """Two letters swapped, or one dropped, added or changed. People seldom get the first letter wrong."""
    cuts = [(word[:at], word[at:]) for at in range(1, len(word) + 1)]
    swapped = [head + tail[1] + tail[0] + tail[2:] for head, tail in cuts if len(tail) > 1]
    dropped = [head + tail[1:] for head, tail in cuts if tail]
    added = [head + letter + tail for head, tail in cuts for letter in ascii_lowercase]
    changed = [head + letter + tail[1:] for head, tail in cuts if tail for letter in _mistaken_for(tail[0])]
    return [*swapped, *dropped, *added, *changed]


def _mistaken_for(typed: str) -> list[str]:
    return [letter for letter in ascii_lowercase if (letter, typed) in _MISTAKEN or (typed, letter) in _MISTAKEN]


def _pieces(count: TokenCounter, *words: str) -> list[int]:
    return count([f" {word.lower()}" for word in words])  # some tokenizers know a word only after a space


def _words_found(weights: Mapping[str, float], corpus: Corpus) -> set[str]:
    """The index has only stems, so a spelling is taken from the passages that the asker may read."""
    passages = corpus.passages(list(corpus.keyword(weights, Filters(), _PASSAGES)))
    return {word for passage in passages for word in re.findall("[a-z]+", passage.indexed.lower())}
