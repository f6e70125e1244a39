import numpy as np
import pytest
from django.db import OperationalError, connection, transaction

from search.core.question import Filters
from search.index import dense, tables
from search.models import Collection, Document, Index, Passage

COUNT = 3000


@pytest.fixture
def filled(make_collection, monkeypatch):
    """An index with a graph over synthetic vectors. Every tenth belongs to the document "rare"."""
    monkeypatch.setattr(dense, "EXACT_UP_TO", 100)
    monkeypatch.setattr(dense, "GRAPH_FROM", 80)
    collection = make_collection()
    index = Index.objects.create(collection=collection, format=1, dimensions=12, passage_count=COUNT)
    rare, common = (Document.objects.create(collection=collection, source=name) for name in ("rare", "common"))
    matrix = np.random.default_rng(0).normal(size=(COUNT, 12)).astype(np.float32)
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
    dense.create(index)
    dense.add(index, [Passage(pk=at, document=common if at % 10 else rare) for at in range(COUNT)], list(matrix))
    dense.tune(index)
    return index, matrix


def graph_scans(index):
    return tables.execute(index, "SELECT pg_stat_get_xact_numscans('{graph}'::regclass)")[0][0]


def test_a_large_index_is_searched_through_its_graph(filled):
    index, matrix = filled
    with transaction.atomic():
        before = graph_scans(index)
        found = dense.search(index, matrix[5], Filters(), 10)
        assert graph_scans(index) > before
    assert len(set(found) & set(np.argsort(-matrix @ matrix[5])[:10])) >= 9  # half precision can swap near ties
    assert found[5] == pytest.approx(1, abs=0.002)
    assert dense.vectors(index, [5])[5] == pytest.approx(matrix[5], abs=0.001)


def test_a_sound_graph_is_not_built_again(filled):
    index, _ = filled
    before = tables.execute(index, "SELECT '{graph}'::regclass::oid")
    dense.tune(index)
    assert tables.execute(index, "SELECT '{graph}'::regclass::oid") == before


def test_a_narrow_filter_still_fills_the_list(filled):
    index, matrix = filled
    with transaction.atomic():
        connection.cursor().execute("SET LOCAL enable_sort = off")  # so that the planner cannot avoid the graph
        found = dense.search(index, matrix[5], Filters(sources=("rare",)), 100)
    exact = 10 * np.argsort(-matrix[::10] @ matrix[5])[:100]
    assert len(found) == 100 and len(set(found) & set(exact)) >= 95


def test_no_other_vacuum_cleans_the_graph(filled):
    index, _ = filled
    dense.remove(index, list(range(COUNT // 2)))
    notices = []
    connection.connection.add_notice_handler(lambda notice: notices.append(notice.message_primary))
    tables.execute(index, "VACUUM (VERBOSE) {vectors}")
    assert "index scans: 0" in "".join(notices) and "index scan bypassed" in "".join(notices)


def test_deleted_vectors_leave_the_graph_while_no_insert_can_run(filled, monkeypatch):
    index, matrix = filled
    dense.remove(index, list(range(COUNT // 2)))
    index.passage_count = COUNT // 2
    size = "SELECT pg_relation_size('{graph}')"
    [(before,)], execute, held_off = tables.execute(index, size), tables.execute, []

    def watched(index, statement, *values, **fragments):
        if "INDEX_CLEANUP ON" in statement:
            with pytest.raises(OperationalError, match="could not obtain lock"), transaction.atomic():
                Collection.objects.select_for_update(no_key=True, nowait=True).get(pk=index.collection_id)
            held_off.append(True)
        return execute(index, statement, *values, **fragments)

    monkeypatch.setattr(tables, "execute", watched)
    dense.tune(index)
    assert held_off and tables.execute(index, size)[0][0] < 0.6 * before
    assert dense.search(index, matrix[-1], Filters(), 10)[COUNT - 1] == pytest.approx(1, abs=0.002)
