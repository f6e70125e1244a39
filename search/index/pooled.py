"""Several indexes as one `Corpus`, for federated search."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest

from search.core.corpus import Layout, Titled
from search.core.layout import Part
from search.core.passage import Passage
from search.core.question import Filters
from search.core.vectors import Floats
from search.index import dense, keyword
from search.index.corpus import PostgresCorpus


class PooledCorpus:
    """The passages of the `searched` corpora, with the term statistics of all the `counted` ones.

    Global IDF makes BM25 comparable between indexes (Viles and French, 1995). A query's vector is compared only in
    the indexes of the `encoder` that made it.
    """

    def __init__(self, searched: Sequence[PostgresCorpus], counted: Sequence[PostgresCorpus], encoder: str) -> None:
        self._searched, self._counted = searched, counted
        self._comparable = [corpus for corpus in searched if corpus.encoder == encoder]

    def idf(self, terms: Sequence[str]) -> dict[str, float]:
        holding = Counter[str]()
        for corpus in self._counted:
            holding.update(corpus.frequencies(terms))
        return {term: keyword.idf(self._size, holding[term]) for term in terms if holding[term]}

    @property
    def unseen_idf(self) -> float:
        return keyword.idf(self._size, 0)

    def keyword(
        self, weights: Mapping[str, float], filters: Filters, count: int, also: Sequence[int] = ()
    ) -> dict[int, float]:
        return _best((corpus.keyword(weights, filters, count, also) for corpus in self._searched), count, also)

    def nearest(self, vector: Floats, filters: Filters, count: int) -> dict[int, float]:
        return _best((corpus.nearest(vector, filters, count) for corpus in self._comparable), count)

    def similarities(self, vector: Floats, passages: Sequence[int]) -> dict[int, float]:
        return {pk: cosine for each in self._comparable for pk, cosine in each.similarities(vector, passages).items()}

    def vectors(self, passages: Sequence[int]) -> dict[int, Floats]:
        """Each by the encoder of its own index."""
        return dense.vectors_among([corpus.index for corpus in self._searched], passages)

    def token_vectors(self, passages: Sequence[int]) -> dict[int, Floats]:
        return {pk: vectors for corpus in self._searched for pk, vectors in corpus.token_vectors(passages).items()}

    def sentence_vectors(self, encoder: str, passages: Sequence[Passage]) -> dict[str, Floats]:
        stored = (corpus.sentence_vectors(encoder, passages) for corpus in self._searched)
        return {text: vector for own in stored for text, vector in own.items()}

    def passages(self, ids: Sequence[int]) -> list[Passage]:
        return PostgresCorpus.passages_among(self._searched, ids)

    def successor(self, document: int, text: str) -> int | None:
        return next(filter(None, (corpus.successor(document, text) for corpus in self._searched)), None)

    def passages_of(self, document: int, most: int) -> list[int]:
        return next(filter(None, (corpus.passages_of(document, most) for corpus in self._searched)), [])

    def passages_over(self, document: int, parts: Sequence[Part]) -> list[Passage]:
        return next(filter(None, (corpus.passages_over(document, parts) for corpus in self._searched)), [])

    def layouts(self, documents: Iterable[int], most_chars: int) -> dict[int, Layout]:
        wanted, found = list(documents), dict[int, Layout]()
        for corpus in self._searched:
            found |= corpus.layouts([pk for pk in wanted if pk not in found], most_chars)
        return found

    def sample(self, count: int) -> list[int]:
        samples = zip_longest(*(corpus.sample(count) for corpus in self._searched))
        return [pk for row in samples for pk in row if pk][:count]

    def titled(self, words: Sequence[str], filters: Filters) -> list[Titled]:
        """Each index's latest comes before any index's second latest, and the last added leads them."""
        rows = zip_longest(*(corpus.titled(words, filters) for corpus in self._searched))
        return [titled for row in rows for titled in sorted(filter(None, row), key=lambda one: -one.document)]

    @property
    def _size(self) -> int:
        return sum(corpus.size for corpus in self._counted)


def _best(lists: Iterable[Mapping[int, float]], count: int, also: Sequence[int] = ()) -> dict[int, float]:
    scores = {pk: score for each in lists for pk, score in each.items()}
    ranked, wanted = sorted(scores, key=lambda pk: (-scores[pk], pk)), set(also)
    return {pk: scores[pk] for at, pk in enumerate(ranked) if at < count or pk in wanted}
