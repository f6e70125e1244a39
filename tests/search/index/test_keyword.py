import math

import pytest

from search.core.question import Filters
from search.index import tables
from search.index.corpus import PostgresCorpus
from tests.search.samples import OFFICES, delete_document

TEXTS = {"a": "fox fox hen", "b": "fox owl owl owl elk", "c": "elk"}


def scores(collection, terms, **options):
    corpus = PostgresCorpus(collection.live_index())
    found = corpus.keyword(corpus.idf(terms), Filters(), **options)
    return {passage.source: found[passage.id] for passage in corpus.passages(list(found))}


def test_scores_are_bm25_worked_by_hand(make_collection):
    collection = make_collection([{"source": source, "text": text} for source, text in TEXTS.items()])
    # Three passages of average length 3; k1 = 1.2, b = 0.6. "fox" is in two of them and "hen" in one.
    fox, hen = math.log(1 + 1.5 / 2.5), math.log(1 + 2.5 / 1.5)
    expected = {
        "a": fox * 2 * 2.2 / (2 + 1.2) + hen * 2.2 / (1 + 1.2),
        "b": fox * 2.2 / (1 + 1.2 * (0.4 + 0.6 * 5 / 3)),
    }
    assert scores(collection, ["fox", "hen", "yak"], count=10) == pytest.approx(expected)

    second = collection.live_index().passages.get(document__source="b").pk
    assert scores(collection, ["fox", "hen"], count=1).keys() == {"a"}
    assert scores(collection, ["fox", "hen"], count=1, also=[second]) == pytest.approx(expected)


def test_after_changes_the_statistics_equal_those_of_a_fresh_index(make_collection, add):
    changed = make_collection([*OFFICES, {"source": "extra", "text": "An office for zebras."}], slug="changed")
    add(changed, [{"source": "oslo", "text": "The office moved."}])
    delete_document(changed.documents.get(source="extra"))
    fresh = make_collection([{"source": "oslo", "text": "The office moved."}, *OFFICES[1:]], slug="fresh")

    def statistics(index):
        return index.passage_count, index.term_count, sorted(tables.execute(index, "SELECT * FROM {terms}"))

    assert statistics(changed.live_index()) == statistics(fresh.live_index())
