"""What the stages may ask of a collection's index and models."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from search.core.layout import Part
from search.core.passage import Passage
from search.core.question import Filters
from search.core.vectors import Floats


@dataclass(frozen=True)
class Titled:
    document: int
    title: str
    source: str


@dataclass(frozen=True)
class Layout:
    """A whole document."""

    document: int
    text: str
    parts: Sequence[Part]


class Corpus(Protocol):
    def idf(self, terms: Sequence[str]) -> dict[str, float]:
        """Of those terms that occur at all."""

    @property
    def unseen_idf(self) -> float:
        """The IDF of a term that occurs nowhere."""

    def keyword(
        self, weights: Mapping[str, float], filters: Filters, count: int, also: Sequence[int] = ()
    ) -> dict[int, float]:
        """BM25 scores of the best passages, and of those in `also` that match."""

    def nearest(self, vector: Floats, filters: Filters, count: int) -> dict[int, float]: ...

    def similarities(self, vector: Floats, passages: Sequence[int]) -> dict[int, float]: ...

    def vectors(self, passages: Sequence[int]) -> dict[int, Floats]: ...

    def token_vectors(self, passages: Sequence[int]) -> dict[int, Floats]:
        """ColBERT's, in an index that has them, for those passages that the model reads."""

    def sentence_vectors(self, encoder: str, passages: Sequence[Passage]) -> dict[str, Floats]:
        """By their text, those that the encoder has made in advance."""

    def passages(self, ids: Sequence[int]) -> list[Passage]:
        """In the order asked, without any that have just been deleted."""

    def successor(self, document: int, text: str) -> int | None:
        """The passage that now holds most of an earlier passage's text, if one does."""

    def passages_of(self, document: int, most: int) -> list[int]:
        """A document's passages in order, evenly thinned if there are too many."""

    def passages_over(self, document: int, parts: Sequence[Part]) -> list[Passage]:
        """A document's passages that hold any of these blocks, or a piece of one, in order."""

    def layouts(self, documents: Iterable[int], most_chars: int) -> dict[int, Layout]:
        """Without any that is longer, or has just been deleted."""

    def sample(self, count: int) -> list[int]:
        """Passages at random, the same ones for the same text."""

    def titled(self, words: Sequence[str], filters: Filters) -> list[Titled]:
        """The latest documents whose title or source holds any of the words or, given none, simply the latest."""
