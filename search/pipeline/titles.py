"""Title boost: a document whose title a text mentions is likely to be about what the text means by it."""

import math
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from search.core.corpus import Corpus
from search.core.evidence import Evidence
from search.core.passage import Passage
from search.text.terms import terms
from search.text.values import fold_text

WEIGHT = 1.6  # for a title that is as rare as can be
_QUALIFIER = re.compile(r"\s*[(（][^()（）]*[)）]\s*\Z")


def subject(passage: Passage) -> str:
    """The title, without a qualifier such as “(film)”."""
    return _QUALIFIER.sub("", passage.title)


@lru_cache(10_000)
def _folded_subject(title: str) -> str:
    return fold_text(_QUALIFIER.sub("", title))


def rarity(corpus: Corpus, words: Iterable[str]) -> float:
    """Of some terms together, from 0 to 1. A term that only two passages share has 1, however small the collection."""
    return min(1.0, sum(corpus.idf(sorted({*words})).values()) / max(0.1, corpus.unseen_idf - math.log(5)))


def named(corpus: Corpus, words: str, passage: Passage) -> float:
    """The rarity of the passage's title if `words`, which are folded, mention it."""
    title = _folded_subject(passage.title)
    return rarity(corpus, terms(subject(passage))) if title.strip() and title in words else 0.0


def favoured(corpus: Corpus, query: str, ranked: Sequence[Evidence]) -> list[Evidence]:
    """With the best passage of each document that the query names moved up."""
    words, best = fold_text(query), {item.passage.document: item for item in reversed(ranked)}
    by_title = {item.passage.title: item.passage for item in ranked}
    boosts = {title: WEIGHT * named(corpus, words, passage) for title, passage in by_title.items()}
    boosted = (
        item.plus("title", boosts[item.passage.title]) if best[item.passage.document] is item else item
        for item in ranked
    )
    return sorted(boosted, key=lambda item: -item.score)
