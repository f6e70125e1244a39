"""Query terms with their IDF weights, and how much of them a text covers."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from weakref import WeakKeyDictionary

from search.core.corpus import Corpus
from search.text.language import is_unspaced
from search.text.terms import code_parts, digraph_spellings, query_terms, terms

MOST_TERMS = 64  # of a long query, the rarest
# Which of some terms each text has. A corpus lasts for one run, whose stages ask about the same texts.
_HELD: WeakKeyDictionary[Corpus, dict[frozenset[str], dict[str, set[str]]]] = WeakKeyDictionary()


class QueryTerms:
    def __init__(self, corpus: Corpus, query: str) -> None:
        known, missing = _look_up(corpus, query)
        self.weights = dict(sorted(known.items(), key=lambda item: -item[1])[:MOST_TERMS])
        # A Chinese word is counted about three times over, as characters and as bigrams.
        # Words that no document has count too, or one stray match would look like a full one.
        unseen = {term: corpus.unseen_idf for term in missing if not is_unspaced(term[1:])}
        weighed = (self.weights | unseen).items()
        self.idf_sum = sum(weight / (3 if is_unspaced(term) else 1) for term, weight in weighed) or 1.0
        self._whole = sum(self.weights.values()) + corpus.unseen_idf * len(missing) or 1.0
        self._held = _HELD.setdefault(corpus, {}).setdefault(frozenset(self.weights), {})
        in_order = pairwise(term for term in terms(query) if term in self.weights)
        self._pairs = {pair: (self.weights[pair[0]] + self.weights[pair[1]]) / 2 for pair in in_order}

    def matched_idf(self, present: Iterable[str]) -> float:
        """The summed IDF of the query's terms among these."""
        return sum(self.weights[term] for term in sorted(self.weights.keys() & present))

    def coverage(self, *texts: str) -> float:
        """The share of the query that the texts hold, from 0 to 1. Words that no document has count against it."""
        for text in texts:
            if text not in self._held:
                self._held[text] = self.weights.keys() & terms(text)
        return self.matched_idf(term for text in texts for term in self._held[text]) / self._whole

    def phrase_idf(self, sentences: Iterable[Sequence[str]]) -> float:
        """The summed IDF of the query's neighbouring terms that are neighbours in one of the sentences too."""
        present = {pair for sentence in sentences for pair in self._pairs.keys() & pairwise(sentence)}
        return sum(weight for pair, weight in self._pairs.items() if pair in present)


def _look_up(corpus: Corpus, query: str) -> tuple[dict[str, float], list[str]]:
    """The weights of the terms that the documents have, and the terms that they lack in any spelling.

    The spellings of one word share its weight.
    """
    asked, second = query_terms(query), digraph_spellings(query)
    idf = corpus.idf([*asked, *second.values()])
    known: dict[str, float] = {}
    missing = []
    for term in asked:
        spellings = [spelling for spelling in (term, second.get(term)) if spelling in idf]
        known |= {spelling: idf[spelling] / len(spellings) for spelling in spellings}
        if not spellings and not code_parts(term):  # a code may be written apart, and its parts are asked for too
            missing.append(term)
    return known, missing
