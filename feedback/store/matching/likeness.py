"""How like a question's words are to a pattern's, and to what has filled its slots. Raises Unavailable."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from feedback.store.matching.similarity import Similarity
from feedback.store.matching.tokens import Token, share_a_root


def token_vectors(tokens: Sequence[Token], similarity: Similarity) -> np.ndarray:
    """Zero for a word that is only grammar."""
    meant = [at for at, token in enumerate(tokens) if token.has_meaning]
    known = similarity.word_vectors([tokens[at].text for at in meant])
    vectors = np.zeros((len(tokens), known.shape[1]))
    vectors[meant] = known
    return vectors


def word_likeness(tokens: Sequence[Token], parts: Sequence[Token], similarity: Similarity) -> np.ndarray:
    """From 0 to 1, which is for the same word."""
    likeness: np.ndarray = (token_vectors(tokens, similarity) @ token_vectors(parts, similarity).T).clip(0, 0.95)
    for row, token in enumerate(tokens):
        for column, part in enumerate(parts):
            if token.key and token.key == part.key:
                likeness[row, column] = 1
            elif token.has_meaning and part.has_meaning and share_a_root(token.text, part.text):
                likeness[row, column] = max(likeness[row, column], 0.7)
    return likeness


def resemblance_to(vectors: np.ndarray, values: Sequence[str], similarity: Similarity) -> list[float]:
    """Of each word to what has filled the slot before."""
    known = similarity.word_vectors([value.lower() for value in values])
    resemblance: list[float] = (vectors @ known.T).max(1, initial=0).tolist()
    return resemblance


def best_matches(likeness: Sequence[float]) -> tuple[float, list[float], list[float]]:
    """How well a word of the pattern is matched: at all, before each place in the question, and from it on."""
    before, after = (list(accumulate(words, max, initial=0.0)) for words in (likeness, likeness[::-1]))
    return before[-1], before, after[::-1]
