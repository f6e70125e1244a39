"""What a small index answers from memory is what its tables would."""

import pytest

from search import table_cache
from search.core.question import Filters
from search.index import flat, keyword
from search.index.corpus import PostgresCorpus
from search.inference import store
from tests.search.samples import OFFICES


@pytest.fixture
def notes(make_collection):
    return make_collection(OFFICES)


@pytest.mark.parametrize("hidden", [[], ["oslo"]])
def test_it_equals_the_scan_in_sql(notes, hidden, monkeypatch):
    index, terms = notes.live_index(), ["offic", "oslo", "waffl", "zebra"]
    unseen = frozenset(notes.documents.filter(source__in=hidden).values_list("pk", flat=True))
    (vector,) = store.encoder(index.encoder).queries(["Where is the Oslo office?"])
    with table_cache.reading():
        assert flat.of(index)
        corpus = PostgresCorpus(index, unseen)
        nearest, counts = corpus.nearest(vector, Filters(), 3), corpus.frequencies(terms)
        cosines = corpus.similarities(vector, [*nearest, 0])
    monkeypatch.setattr(keyword, "POSTINGS_READ", 0)
    corpus = PostgresCorpus(index, unseen)
    scanned = corpus.nearest(vector, Filters(), 3)
    assert list(nearest) == list(scanned) and nearest == pytest.approx(scanned, abs=1e-3)
    assert (counts, cosines) == (corpus.frequencies(terms), corpus.similarities(vector, list(nearest)))


def test_it_follows_a_change(notes, add):
    with table_cache.reading():
        before = set(flat.of(notes.live_index()).rows)
    add(notes, [{"source": "leave", "text": "Staff get 31 days."}])
    with table_cache.reading():
        after = set(flat.of(notes.live_index()).rows)
    assert before != after == set(notes.live_index().passages.values_list("pk", flat=True))


def test_a_full_cache_keeps_what_it_has_and_loads_no_more(notes, make_collection, monkeypatch):
    other = make_collection(OFFICES, slug="other")
    monkeypatch.setattr(flat._loaded, "_capacity", 1)
    with table_cache.reading():
        first = flat.of(notes.live_index())
        assert flat.of(other.live_index()) is None and flat.of(notes.live_index()) is first
