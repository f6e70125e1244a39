"""An index as the pipeline's `Corpus`."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from django.db import connection
from django.db.models import F, Q, QuerySet
from django.db.models.functions import MD5, Length

from search.core import anchors
from search.core.corpus import Layout, Titled
from search.core.layout import Part
from search.core.passage import Passage
from search.core.question import Filters
from search.core.vectors import Floats
from search.index import colbert, dense, flat, keyword, sentences, tables
from search.inference.store import unrevised
from search.models import Document, Index, PassageAlias
from search.table_cache import TableCache

_TITLES_COMPARED = 500
_RECOUNTED = 1_000  # of each term's passages
_RECOUNT = """
SELECT word, (SELECT count(*) FROM (SELECT FROM {postings} WHERE term = word AND {allowed} LIMIT %(most)s) AS seen)
FROM unnest(%(terms)s::text[]) AS word
"""
_PASSAGES = """
SELECT index_id, p.id, d.id, source, title, heading, p.text, start, date, url, context, parts::text
FROM search_passage AS p JOIN search_document AS d ON d.id = document_id
WHERE p.id = ANY(%s::bigint[]) AND index_id IS NOT NULL
"""
_LAYOUTS = """
SELECT id, text, layout::text FROM search_document
WHERE id = ANY(%(documents)s::bigint[]) AND collection_id = %(collection)s AND characters <= %(longest)s
"""


_TermKey = tuple[int, frozenset[int], str]  # with the index, and the documents that are not counted
_DocumentKey = tuple[int | None, int]  # with the collection
# Every write to an index also changes its row.
_frequencies = TableCache[_TermKey, int](Index, capacity=50_000)
_vectors = TableCache[tuple[int, int], Floats](Index, capacity=20_000)
_passages = TableCache[int, tuple[int, Passage]](Index, Document, capacity=10_000)
_layouts = TableCache[_DocumentKey, Layout](Document, capacity=10_000_000, size=lambda layout: len(layout.text) + 1_000)


def _load_passages(ids: list[int]) -> dict[int, tuple[int, Passage]]:
    """Each with its index."""
    with connection.cursor() as cursor:
        rows = cursor.execute(_PASSAGES, [tables.id_array(ids)]).fetchall()
    loaded = {}
    for index, pk, document, source, title, heading, text, start, date, url, context, stored_parts in rows:
        parts = tuple(Part(*part) for part in json.loads(stored_parts))
        passage = Passage(pk, document, source, title, heading, text, start, parts[0].page, date, url, context, parts)
        loaded[pk] = index, passage
    return loaded


class PostgresCorpus:
    """Made anew for each run, so that what it remembers is never stale.

    The `hidden` documents do not exist in it. That value is equal for viewers with equal rights.
    """

    def __init__(self, index: Index, hidden: frozenset[int] = frozenset()) -> None:
        self._index, self.hidden = index, hidden
        self._holding: dict[str, int] = {}
        self._passages: dict[int, Passage] = {}
        self._layouts: dict[int, Layout] = {}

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
            counts = _frequencies.get_many([(self._index.pk, self.hidden, term) for term in unknown], self._load_counts)
            self._holding |= {term: count for (_, _, term), count in counts.items()}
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
        if not filters and (in_memory := flat.of(self._index)):
            return in_memory.search(vector, count, self.hidden)
        return dense.search(self._index, vector, self._with_acl(filters), count)

    def similarities(self, vector: Floats, passages: Sequence[int]) -> dict[int, float]:
        if not (stored := self.vectors(passages)):
            return {}
        cosines = np.einsum("ij,j->i", np.array(list(stored.values())), vector)  # on this thread alone, unlike `@`
        return dict(zip(stored, cosines.tolist(), strict=True))

    def vectors(self, passages: Sequence[int]) -> dict[int, Floats]:
        if in_memory := flat.of(self._index):
            return in_memory.vectors(passages)
        found = _vectors.get_many([(self._index.pk, pk) for pk in passages], self._load_vectors)
        return {pk: vector for (_, pk), vector in found.items()}

    def token_vectors(self, passages: Sequence[int]) -> dict[int, Floats]:
        return colbert.vectors(self._index, passages)

    def sentence_vectors(self, encoder: str, passages: Sequence[Passage]) -> dict[str, Floats]:
        return sentences.vectors(self._index, passages) if encoder == unrevised(self.encoder) else {}

    def passages(self, ids: Sequence[int]) -> list[Passage]:
        return self.passages_among([self], ids)

    @staticmethod
    def passages_among(corpora: Sequence["PostgresCorpus"], ids: Sequence[int]) -> list[Passage]:
        """In one query, if none of the corpora remembers them."""
        found = {pk: corpus._passages[pk] for corpus in corpora for pk in ids if pk in corpus._passages}
        by_index, lacking = {corpus.index.pk: corpus for corpus in corpora}, set(ids) - found.keys()
        for pk, (index, passage) in _passages.get_many(lacking, _load_passages).items():
            if (corpus := by_index.get(index)) and passage.document not in corpus.hidden:
                found[pk] = corpus._passages[pk] = passage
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

    def layouts(self, documents: Iterable[int], most_chars: int) -> dict[int, Layout]:
        visible = [pk for pk in documents if pk not in self.hidden]
        unknown = [(self._index.collection_id, pk) for pk in visible if pk not in self._layouts]
        found = _layouts.get_many(unknown, partial(self._load_layouts, most_chars))
        self._layouts |= {layout.document: layout for layout in found.values()}
        return {pk: layout for pk in visible if (layout := self._layouts.get(pk)) and len(layout.text) <= most_chars}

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

    def _load_counts(self, keys: list[_TermKey]) -> dict[_TermKey, int]:
        counts = self._count_visible([term for _, _, term in keys])
        return {key: counts.get(key[-1], 0) for key in keys}

    def _load_vectors(self, keys: list[tuple[int, int]]) -> dict[tuple[int, int], Floats]:
        stored = dense.vectors(self._index, [pk for _, pk in keys])
        return {(self._index.pk, pk): vector for pk, vector in stored.items()}

    def _load_layouts(self, most_chars: int, keys: list[_DocumentKey]) -> dict[_DocumentKey, Layout]:
        collection = self._index.collection_id
        wanted = {"documents": [pk for _, pk in keys], "collection": collection, "longest": most_chars}
        return {
            (collection, pk): Layout(pk, text, [Part(*block) for block in json.loads(blocks)])
            for pk, text, blocks in tables.execute(self._index, _LAYOUTS, wanted)
        }

    def _count_visible(self, terms: Sequence[str]) -> dict[str, int]:
        """Scores and spelling corrections must not tell that a hidden document holds a word."""
        if self.size <= keyword.POSTINGS_READ:  # a search will want these postings next
            postings = keyword.postings(self._index, terms, self._with_acl(Filters()))
            return {term: len(own) for term, own in postings.items()}
        frequencies = keyword.frequencies(self._index, terms)
        if not (self.hidden and frequencies):
            return frequencies
        allowed, values = tables.restriction(self._index, self._with_acl(Filters()))
        rows = tables.execute(
            self._index, _RECOUNT, values | {"terms": [*frequencies], "most": _RECOUNTED}, allowed=allowed
        )
        return frequencies | {term: seen for term, seen in rows if seen < _RECOUNTED}
