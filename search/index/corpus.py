"""An index as the pipeline's `Corpus`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.db.models import F, Q, QuerySet
from django.db.models.functions import MD5, Length

from search import models
from search.core import anchors
from search.core.corpus import Layout, Titled
from search.core.layout import Part
from search.core.passage import Passage
from search.core.question import Filters
from search.core.vectors import Floats
from search.index import colbert, dense, keyword, tables
from search.models import Index, PassageAlias

_TITLES_COMPARED = 500
_RECOUNTED = 1_000  # of each term's passages
_RECOUNT = """
SELECT word, (SELECT count(*) FROM (SELECT FROM {postings} WHERE term = word AND {allowed} LIMIT %(most)s) AS seen)
FROM unnest(%(terms)s::text[]) AS word
"""
_OWN = ("id", "document", "heading", "text", "start", "context", "parts")
_BORROWED = ("document__source", "document__title", "document__date", "document__url")


def _rows(indexes: Iterable[int], ids: Iterable[int]) -> QuerySet[Any, Any]:
    return models.Passage.objects.filter(index__in=indexes, pk__in=ids).values("index", *_OWN, *_BORROWED)


class PostgresCorpus:
    """Made anew for each run, so that what it remembers is never stale.

    The `hidden` documents do not exist in it. That value is equal for viewers with equal rights.
    """

    def __init__(self, index: Index, hidden: frozenset[int] = frozenset()) -> None:
        self._index, self.hidden = index, hidden
        self._holding: dict[str, int] = {}
        self._passages: dict[int, Passage] = {}

    @property
    def index(self) -> Index:
        return self._index

    @property
    def encoder(self) -> str:
        return self._index.encoder

    @property
    def size(self) -> int:
        return self._index.passage_count

    def frequencies(self, terms: Sequence[str]) -> dict[str, int]:
        """In how many passages each term occurs, of those that occur at all."""
        if unknown := [term for term in terms if term not in self._holding]:
            self._holding |= dict.fromkeys(unknown, 0) | self._count_visible(unknown)
        return {term: count for term in terms if (count := self._holding[term])}

    def idf(self, terms: Sequence[str]) -> dict[str, float]:
        return {term: keyword.idf(self.size, count) for term, count in self.frequencies(terms).items()}

    @property
    def unseen_idf(self) -> float:
        return keyword.idf(self.size, 0)

    def keyword(
        self, weights: Mapping[str, float], filters: Filters, count: int, also: Sequence[int] = ()
    ) -> dict[int, float]:
        return keyword.search(self._index, weights, self._with_acl(filters), count, also)

    def nearest(self, vector: Floats, filters: Filters, count: int) -> dict[int, float]:
        return dense.search(self._index, vector, self._with_acl(filters), count)

    def similarities(self, vector: Floats, passages: Sequence[int]) -> dict[int, float]:
        return dense.similarities(self._index, vector, passages)

    def vectors(self, passages: Sequence[int]) -> dict[int, Floats]:
        return dense.vectors(self._index, passages)

    def token_vectors(self, passages: Sequence[int]) -> dict[int, Floats]:
        return colbert.vectors(self._index, passages)

    def passages(self, ids: Sequence[int]) -> list[Passage]:
        return self.passages_among([self], ids)

    @staticmethod
    def passages_among(corpora: Sequence["PostgresCorpus"], ids: Sequence[int]) -> list[Passage]:
        """In one query, if none of the corpora remembers them."""
        found = {pk: corpus._passages[pk] for corpus in corpora for pk in ids if pk in corpus._passages}
        by_index, lacking = {corpus.index.pk: corpus for corpus in corpora}, set(ids) - found.keys()
        for row in _rows(by_index, lacking) if lacking else ():
            corpus = by_index[row.pop("index")]
            if row["document"] in corpus.hidden:
                continue
            fields = {name.removeprefix("document__"): value for name, value in row.items()}
            parts = tuple(Part(*part) for part in fields.pop("parts"))
            found[row["id"]] = corpus._passages[row["id"]] = Passage(**fields, parts=parts, page=parts[0].page)
        return [found[pk] for pk in ids if pk in found]

    def successor(self, document: int, text: str) -> int | None:
        alias = PassageAlias.objects.filter(document=document, former=text).first()
        return anchors.find_passage(
            alias.current if alias else text, dict(self._passage_rows(document).values_list("pk", "text"))
        )

    def passages_of(self, document: int, most: int) -> list[int]:
        ids = list(self._passage_rows(document).values_list("pk", flat=True))
        return ids[:: -(-len(ids) // most) or 1]

    def passages_over(self, document: int, parts: Sequence[Part]) -> list[Passage]:
        overlaps = Q(pk__in=[])
        for part in parts:
            overlaps |= Q(start__lt=part.end, end__gt=part.start)
        rows = self._passage_rows(document).alias(end=F("start") + Length("text")).filter(overlaps)
        return self.passages(list(rows.values_list("pk", flat=True)))

    def layout(self, document: int, most_chars: int) -> Layout | None:
        visible = tables.allowed_documents(self._index, self._with_acl(Filters()))
        found = visible.filter(pk=document, characters__lte=most_chars).only("text", "layout").first()
        return Layout(document, found.text, found.parts) if found else None

    def sample(self, count: int) -> list[int]:
        visible = self._index.passages.exclude(document__in=self.hidden)
        return list(visible.order_by(MD5("text"), "pk").values_list("pk", flat=True)[:count])

    def titled(self, words: Sequence[str], filters: Filters) -> list[Titled]:
        matches = Q()
        for word in words:
            matches |= Q(title__icontains=word) | Q(source__icontains=word)
        documents = tables.allowed_documents(self._index, self._with_acl(filters)).filter(matches)
        rows = documents.order_by("-updated", "-pk").values_list("pk", "title", "source")
        return [Titled(*row) for row in rows[:_TITLES_COMPARED]]

    def _with_acl(self, filters: Filters) -> Filters:
        return tables.AclFilters(**vars(filters), hidden=self.hidden) if self.hidden else filters

    def _passage_rows(self, document: int) -> QuerySet[Any]:
        passages = self._index.passages.filter(document=document).order_by("start")
        return passages.none() if document in self.hidden else passages

    def _count_visible(self, terms: Sequence[str]) -> dict[str, int]:
        """Scores and spelling corrections must not tell that a hidden document holds a word."""
        frequencies = keyword.frequencies(self._index, terms)
        if not (self.hidden and frequencies):
            return frequencies
        allowed, values = tables.restriction(self._index, self._with_acl(Filters()))
        rows = tables.execute(
            self._index, _RECOUNT, values | {"terms": [*frequencies], "most": _RECOUNTED}, allowed=allowed
        )
        return frequencies | {term: seen for term, seen in rows if seen < _RECOUNTED}
