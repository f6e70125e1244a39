import datetime
import math
import threading
from contextlib import closing

import numpy as np
import pytest
from django.db import connection, connections, transaction

from search.core.question import Filters
from search.index import dense, ivf, tables, writing
from search.models import Document, Index, Passage

COUNT, DIMENSIONS, TOPICS = 4000, 100, 20  # a code's last byte is not full
NEW_YEAR = datetime.date(2024, 1, 1)


def draw(count, seed):
    """Vector `n` is of topic `n % TOPICS`. All share one direction too, as those of some encoders do."""
    topics = np.random.default_rng(0).normal(size=(TOPICS, DIMENSIONS))
    matrix = 2 + topics[np.arange(count) % TOPICS] + np.random.default_rng(seed).normal(size=(count, DIMENSIONS))
    return (matrix / np.linalg.norm(matrix, axis=1, keepdims=True)).astype(np.float32)


MATRIX, QUERIES = draw(COUNT, 1), draw(TOPICS, 2)


def put(index, vectors, first=0):
    documents = list(Document.objects.filter(collection=index.collection_id).order_by("date"))
    passages = [Passage(pk=pk, document=documents[pk % TOPICS]) for pk in range(first, first + len(vectors))]
    for part in (dense, ivf):
        part.add(index, passages, list(vectors))


def take_out(index, passages):
    for part in (dense, ivf):
        part.remove(index, passages)


@pytest.fixture
def untuned(make_collection, monkeypatch):
    """A document for each topic, with the topic's number as its source and as its day of the year."""
    monkeypatch.setattr(dense, "EXACT_UP_TO", 250)
    for name, value in {"BUILT_FROM": 200, "SCANNED": 8, "FEWEST_SCANNED": 0, "RESCORED": 150}.items():
        monkeypatch.setattr(ivf, name, value)
    collection = make_collection()
    index = Index.objects.create(collection=collection, format=1, dimensions=DIMENSIONS, passage_count=COUNT)
    for topic in range(TOPICS):
        Document.objects.create(collection=collection, source=str(topic), date=NEW_YEAR + datetime.timedelta(topic))
    dense.create(index)
    ivf.create(index)
    put(index, MATRIX)
    return index


@pytest.fixture
def index(untuned):
    dense.tune(untuned)
    ivf.tune(untuned)
    return untuned


def recall(index, filters=Filters(), topics=range(TOPICS)):  # noqa: B008
    """Of the best ten, which half precision can swap with the eleventh."""
    allowed, hits = np.flatnonzero(np.isin(np.arange(COUNT) % TOPICS, topics)), 0
    for query in QUERIES:
        found = dense.search(index, query, filters, 30)
        assert len(found) == 30 and set(found) <= set(allowed)
        assert list(found.values()) == pytest.approx(MATRIX[list(found)] @ query, abs=0.002)
        hits += len(set(found) & set(allowed[np.argsort(-MATRIX[allowed] @ query)[:10]]))
    return hits / (10 * len(QUERIES))


def rows_read(index, filters):
    """From the codes' index and from the table of vectors, by one search."""
    counts = """
    SELECT sum(pg_stat_get_xact_tuples_returned(indexrelid)) FILTER (WHERE indrelid = '{codes}'::regclass),
        sum(pg_stat_get_xact_tuples_fetched(indexrelid)) FILTER (WHERE indrelid = '{vectors}'::regclass)
        + pg_stat_get_xact_tuples_returned('{vectors}'::regclass)
    FROM pg_index
    """
    with transaction.atomic():
        [before] = tables.execute(index, counts)
        dense.search(index, QUERIES[0], filters, 10)
        [after] = tables.execute(index, counts)
    return tuple(new - old for old, new in zip(before, after, strict=True))


def assert_reads_little(index):
    """A bitmap scan reads the last cell to its end, and the planner takes one if a vacuum met an older snapshot."""
    [(largest_cell,)] = tables.execute(index, "SELECT count(*) FROM {codes} GROUP BY cell ORDER BY 1 DESC LIMIT 1")
    scanned = ivf.SCANNED * math.isqrt(COUNT)
    codes, vectors = rows_read(index, Filters())
    assert scanned <= codes < scanned + largest_cell < COUNT / 5
    assert vectors == ivf.RESCORED


def coded(index):
    """The passages that a search can reach, and the number of codes in all."""
    reachable = tables.execute(index, "SELECT passage FROM {codes} JOIN {cells} USING (cell) ORDER BY 1")
    return [passage for (passage,) in reachable], tables.execute(index, "SELECT count(*) FROM {codes}")[0][0]


def test_a_large_index_finds_the_nearest_in_one_statement_that_reads_little(index, django_assert_num_queries):
    assert recall(index) >= 0.95
    assert_reads_little(index)
    with django_assert_num_queries(1):
        dense.search(index, QUERIES[0], Filters(after=NEW_YEAR), 10)
    assert dense.vectors(index, [5])[5] == pytest.approx(MATRIX[5], abs=0.001)


def test_an_index_tuned_beside_a_long_transaction_reads_little_too(untuned):
    with closing(connections.create_connection("default")) as other:
        other.cursor().execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        dense.tune(untuned)
        ivf.tune(untuned)
    assert recall(untuned) >= 0.95
    assert_reads_little(untuned)


def test_a_search_is_exact_until_the_cells_are_built(untuned):
    assert recall(untuned) == 1


@pytest.mark.parametrize(
    ("filters", "topics"),
    [
        (Filters(sources=("3", "4", "5")), [3, 4, 5]),
        (Filters(before=NEW_YEAR + datetime.timedelta(3), exclude_sources=("1",)), [0, 2, 3]),
        (Filters(exclude_sources=tuple(map(str, range(2, TOPICS)))), [0, 1]),
    ],
)
def test_a_filter_that_leaves_out_the_nearest_cells_starves_no_search(index, filters, topics):
    assert rows_read(index, filters)[0] > COUNT / 10
    assert recall(index, filters, topics) >= 0.95


def test_hidden_documents_are_not_found_and_starve_no_search(index):
    hidden = frozenset(Document.objects.exclude(source__in=["7", "8"]).values_list("pk", flat=True))
    assert recall(index, tables.AclFilters(hidden=hidden), [7, 8]) >= 0.95


def test_a_narrow_filter_is_searched_exactly(index):
    assert rows_read(index, Filters(sources=("3", "4")))[0] == 0
    assert recall(index, Filters(sources=("3", "4")), [3, 4]) == 1
    assert dense.search(index, QUERIES[0], Filters(sources=("none",)), 10) == {}


def test_changes_show_before_the_next_tuning(index):
    put(index, QUERIES, first=COUNT)
    assert dense.search(index, QUERIES[3], Filters(), 1) == {COUNT + 3: pytest.approx(1, abs=0.002)}
    take_out(index, list(range(COUNT, COUNT + TOPICS)))
    assert coded(index) == (list(range(COUNT)), COUNT)


def test_searches_and_writes_go_on_during_a_tuning_and_none_is_lost(index, monkeypatch):
    encode_after, seen = ivf._encode_after, []

    def meanwhile():
        try:
            with transaction.atomic():
                connection.cursor().execute("SET LOCAL lock_timeout = '20s'")
                writing.lock(index.collection_id)
                seen.append(recall(index))
                put(index, QUERIES, first=COUNT)
                take_out(index, [0, 1])
        finally:
            connection.close()

    def interrupted(*arguments):
        last = encode_after(*arguments)
        if not seen:
            (thread := threading.Thread(target=meanwhile)).start()
            thread.join()
        return last

    monkeypatch.setattr(ivf, "_encode_after", interrupted)
    ivf.tune(index)
    assert seen[0] >= 0.95
    assert coded(index) == (list(range(2, COUNT + TOPICS)), COUNT + TOPICS - 2)


def test_a_tuning_that_fails_leaves_the_old_cells(index, monkeypatch):
    monkeypatch.setattr(ivf, "_DELETE_REPLACED", ivf._DELETE_REPLACED + "; SELECT 1 / 0")
    with pytest.raises(Exception, match="division by zero"):
        ivf.tune(index)
    assert coded(index) == (list(range(COUNT)), COUNT)


def test_an_index_that_has_shrunk_keeps_no_centroid(index):
    take_out(index, list(range(10, COUNT)))
    index.passage_count = 10
    ivf.tune(index)
    assert coded(index) == ([], 0) and not tables.execute(index, "SELECT FROM {cells}")
    assert len(dense.search(index, QUERIES[0], Filters(), 30)) == 10


def test_copies_of_one_vector_and_zero_vectors_can_be_indexed(untuned):
    take_out(untuned, list(range(COUNT)))
    put(untuned, [*np.zeros((150, DIMENSIONS), np.float32), *[MATRIX[0]] * 150, MATRIX[1]])
    untuned.passage_count = 301
    ivf.tune(untuned)
    assert dense.search(untuned, MATRIX[1], Filters(), 1).keys() == {300}
