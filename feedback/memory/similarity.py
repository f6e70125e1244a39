"""Query similarity, from 0 to 1. Shared terms count twice as much as the cosine: they tell Oslo from Bergen."""

import hashlib
import math
import re
import unicodedata
from collections.abc import Mapping
from typing import NamedTuple

from search.core.conversation import context_of, own_words
from search.core.corpus import Corpus
from search.text.language import UNSPACED
from search.text.terms import query_terms

SAME = 0.75  # from here on, one question is the other in slightly different words
_UNRELATED_COSINE = 0.3
_WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+(?:[+#]+|(?:[.,]\d+)+)?|↳")


class Similarity(NamedTuple):
    whole: float
    words: float

    @property
    def reach(self) -> float:
        """How much of a vote on one of the questions counts for the other. Squared, so as to spare other subjects."""
        return self.whole**2


def key_of(question: str) -> str:
    """Questions with one key have the same terms, and count as one."""
    return " ".join(sorted(_tag(question) + term for term in query_terms(own_words(question))))


def wording_key(question: str) -> str:
    """The same for the same words in the same order."""
    words = _WORD.findall(re.sub("['’]", "", unicodedata.normalize("NFKC", question).casefold()))
    return digest_of(" ".join(words) or question)


def digest_of(question: str) -> str:
    return hashlib.sha256(question.encode()).hexdigest()


def weighted_terms(corpus: Corpus, question: str) -> dict[str, float]:
    asked, tag = query_terms(own_words(question)), _tag(question)
    weights = dict.fromkeys(asked, corpus.unseen_idf) | corpus.idf(asked)
    length = math.hypot(*weights.values())
    return {tag + term: round(weight / length, 4) for term, weight in weights.items()}


def _tag(question: str) -> str:
    """A follow-up's terms are its own words', tagged with its context. So they match only after the same question."""
    context = context_of(question)
    return f"{digest_of(key_of(context))[:8]}:" if context else ""


def similarity(cosine: float, terms: Mapping[str, float], others: Mapping[str, float]) -> Similarity:
    """The cosine is calibrated."""
    words = sum(terms[term] * others[term] for term in terms.keys() & others.keys())
    return Similarity(min(1.0, (ramp(cosine, _UNRELATED_COSINE) + 2 * words) / 3), min(1.0, words))


def ramp(value: float, start: float) -> float:
    """0 up to `start`, and 1 at 1."""
    return max(0.0, (value - start) / (1 - start))
