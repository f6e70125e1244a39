"""The words by which a model's text is compared with what it was given."""

from search.text.stopwords import ENGLISH
from search.text.terms import query_terms, terms

_EMPTY = frozenset(terms(" ".join(ENGLISH)))
_PARTICLES = frozenset(
    "的了是在和与及或也都就而被把这那其它他她有为"
)  # with their bigrams, which any rewording changes


def content_words(text: str) -> frozenset[str]:
    """The terms that say what a text is about."""
    return frozenset(filter(_PARTICLES.isdisjoint, query_terms(text))) - _EMPTY
