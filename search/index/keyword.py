"""BM25 over a postings table (Robertson and Zaragoza, 2009, with Lucene's non-negative IDF)."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from django.db import connection
from django.db.models import F
from numpy.typing import NDArray

from search.core.layout import with_context
from search.core.question import Filters
from search.core.vectors import Floats
from search.index import tables
from search.models import Document, Index, Passage
from search.table_cache import TableCache
from search.text.terms import terms as tokenize

K1, B = 1.2, 0.6
POSTINGS_READ = 5_000  # for each term, best first: a word in more passages than this says little
_TYPICAL_LENGTH = 120  # only orders a term's postings; scores use the true average

_CREATE = """
CREATE TABLE {postings} (
    passage bigint NOT NULL, document bigint NOT NULL,
    frequency smallint NOT NULL, length smallint NOT NULL, impact smallint NOT NULL, term text COLLATE "C" NOT NULL
);
CREATE INDEX ON {postings} (term, impact DESC) INCLUDE (passage, document, frequency, length);
CREATE INDEX ON {postings} (passage);
CREATE TABLE {terms} (term text COLLATE "C" PRIMARY KEY, passages integer NOT NULL) WITH (fillfactor = 70)
"""
_READ = """
SELECT word, (
    SELECT coalesce(string_agg(int8send(passage) || int2send(frequency) || int2send(length), ''), '') FROM (
        SELECT passage, frequency, length FROM {postings}
        WHERE term = word AND {allowed} ORDER BY impact DESC LIMIT %(read)s
    ) AS best
) FROM unnest(%(terms)s::text[]) AS word
"""
_POSTING = np.dtype([("passage", ">i8"), ("frequency", ">i2"), ("length", ">i2")])
_COUNT_IN = """
INSERT INTO {terms} AS known SELECT * FROM unnest(%(terms)s::text[], %(counts)s::integer[])
ON CONFLICT (term) DO UPDATE SET passages = known.passages + excluded.passages
"""
_REMOVE = """
WITH gone AS (DELETE FROM {postings} WHERE passage = ANY(%(passages)s) RETURNING term, frequency)
SELECT term, count(*), sum(frequency) FROM gone GROUP BY term
"""

Postings = NDArray[np.void]  # of `_POSTING`
_Key = tuple[int, Filters, str]  # the index, and a term
_postings = TableCache[_Key, Postings](Index, Document, capacity=3_000_000, size=lambda postings: 30 + len(postings))


def idf(passages: int, frequency: int) -> float:
    return math.log(1 + (max(passages, frequency) - frequency + 0.5) / (frequency + 0.5))


def frequencies(index: Index, terms: Sequence[str]) -> dict[str, int]:
    """Document frequencies: in how many passages each term occurs. Unknown terms are left out."""
    rows = tables.execute(index, "SELECT term, passages FROM {terms} WHERE term = ANY(%(t)s)", {"t": list(terms)})
    return dict(rows)


def postings(index: Index, terms: Sequence[str], filters: Filters) -> dict[str, Postings]:
    """Up to `POSTINGS_READ` of each term."""
    found = _postings.get_many([(index.pk, filters, term) for term in terms], partial(_read_postings, index, filters))
    return {term: own for (_, _, term), own in found.items()}


def search(
    index: Index, weights: Mapping[str, float], filters: Filters, count: int, also: Sequence[int] = ()
) -> dict[int, float]:
    """The best passages' scores, given each term's IDF, and the scores of those in `also` that match at all."""
    if not weights or not index.term_count:
        return {}
    lists = postings(index, list(weights), filters).values()
    found = np.concatenate(list(lists))
    idfs = np.repeat(list(weights.values()), [len(own) for own in lists])
    damping = K1 * (1 - B + B * found["length"] * (index.passage_count / index.term_count))
    passages, places = np.unique(found["passage"].astype(np.int64), return_inverse=True)
    scores = np.bincount(places, idfs * (K1 + 1) * found["frequency"] / (found["frequency"] + damping))
    chosen = np.concatenate([_best(scores, count), np.flatnonzero(np.isin(passages, also))])
    return dict(zip(passages[chosen].tolist(), scores[chosen].tolist(), strict=True))


def _best(scores: NDArray[np.number], count: int) -> NDArray[np.intp]:
    """Their places, best first and otherwise in order. Only they are sorted."""
    least = np.partition(scores, -count)[-count] if 0 < count < len(scores) else -np.inf
    contenders = np.flatnonzero(scores >= least)
    return contenders[np.argsort(-scores[contenders], kind="stable")[:count]]


def _read_postings(index: Index, filters: Filters, keys: list[_Key]) -> dict[_Key, Postings]:
    allowed, values = tables.restriction(index, filters, row_by_row=True)
    values |= {"terms": [term for _, _, term in keys], "read": POSTINGS_READ}
    rows = tables.execute(index, _READ, values, allowed=allowed)
    return {(index.pk, filters, term): np.frombuffer(packed, _POSTING) for term, packed in rows}


def create(index: Index) -> None:
    tables.execute(index, _CREATE)


def add(index: Index, passages: Sequence[Passage], embeddings: Sequence[Floats]) -> None:
    passage_counts: Counter[str] = Counter()
    total = 0
    statement = tables.sql(index, "COPY {postings} (passage, document, frequency, length, impact, term) FROM STDIN")
    with connection.cursor() as cursor, cursor.copy(statement) as copy:
        for passage in passages:
            counts = Counter(tokenize(with_context(passage.context, passage.text)))
            length = counts.total()
            damping = K1 * (1 - B + B * length / _TYPICAL_LENGTH)
            owner = f"{passage.pk}\t{passage.document_id}"
            rows = (f"{owner}\t{n}\t{length}\t{int(1000 * n / (n + damping))}\t{term}\n" for term, n in counts.items())
            copy.write("".join(rows))  # a term has no white space or backslash, so it needs no escaping
            passage_counts.update(counts.keys())
            total += length
    tables.execute(index, _COUNT_IN, {"terms": list(passage_counts), "counts": list(passage_counts.values())})
    Index.objects.filter(pk=index.pk).update(term_count=F("term_count") + total)


def remove(index: Index, passages: list[int]) -> None:
    lost = tables.execute(index, _REMOVE, {"passages": passages})
    terms = [term for term, _, _ in lost]
    tables.execute(index, _COUNT_IN, {"terms": terms, "counts": [-count for _, count, _ in lost]})
    tables.execute(index, "DELETE FROM {terms} WHERE term = ANY(%(terms)s) AND passages <= 0", {"terms": terms})
    total = sum(occurrences for _, _, occurrences in lost)
    Index.objects.filter(pk=index.pk).update(term_count=F("term_count") - total)


def drop(index: Index) -> None:
    tables.execute(index, "DROP TABLE IF EXISTS {postings}, {terms}")


def tune(index: Index) -> None:
    """Fresh statistics, deleted rows' space back, and a visibility map that lets a search read the B-tree alone."""
    tables.execute(index, "VACUUM (ANALYZE) {postings}, {terms}")
