import pytest

from search.core.query_terms import QueryTerms
from search.core.question import Filters
from search.index.corpus import PostgresCorpus

SPELLINGS = [
    ("v3.2.1", "3.2.1"),
    ("PPR-9087", "PPR9087"),
    ("PPR 9087", "PPR9087"),
    ("Łódź", "Lodz"),
    ("Köln", "Koeln"),
    ("Köln", "Koln"),
    ("Tromsø", "Tromsoe"),
]
RIVALS = ["v3.1.2", "PPR-9088", "Lodi", "Kiel"]


@pytest.fixture
def corpus_of(make_collection):
    def make(words, slug="notes"):
        documents = [{"source": f"note-{at}", "text": f"See {word} today."} for at, word in enumerate(words)]
        return PostgresCorpus(make_collection(documents, slug).live_index())

    return make


@pytest.mark.parametrize(("one", "other"), SPELLINGS)
def test_each_spelling_is_a_full_match_for_the_other(corpus_of, one, other):
    for slug, written, typed in [("there", one, other), ("back", other, one)]:
        corpus = corpus_of([*RIVALS, written], slug)
        asked = QueryTerms(corpus, typed)
        [best] = corpus.passages(list(corpus.keyword(asked.weights, Filters(), 1)))
        assert best.text == f"See {written} today."
        assert asked.coverage(best.text) == pytest.approx(1)


def test_a_second_spelling_adds_no_weight(corpus_of):
    corpus = corpus_of([*RIVALS, "Köln"])
    assert QueryTerms(corpus, "Köln").idf_sum == pytest.approx(QueryTerms(corpus, "Kiel").idf_sum)
    assert QueryTerms(corpus, "Zürich").idf_sum == corpus.unseen_idf
