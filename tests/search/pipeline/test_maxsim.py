import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from search.index.colbert import pack, unpack
from search.inference.colbert import maxsim
from search.pipeline.retrieve.colbert import scaled_leads


def test_each_token_of_the_query_takes_its_best_match():
    assert maxsim(np.eye(2), np.array([[0.6, 0.8], [1, 0], [0, -1]])) == pytest.approx(0.9)


@given(st.integers(0, 2**32), st.integers(1, 40), st.integers(2, 128))
def test_a_byte_a_dimension_keeps_a_vectors_direction(seed, tokens, dimensions):
    vectors = np.random.default_rng(seed).normal(size=(tokens, dimensions))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    packed = pack(vectors)
    assert len(packed) == tokens * dimensions
    assert (unpack(packed, dimensions) * vectors).sum(1) == pytest.approx(1, abs=0.0002)


@given(st.lists(st.floats(-1, 0.9), max_size=30), st.floats(0.02, 1))
def test_leads_do_not_depend_on_how_closely_cosines_crowd(values, spread):
    scores = dict(enumerate(values))
    crowded = {pk: 1 - spread * (1 - score) for pk, score in scores.items()}
    leads = scaled_leads(list(scores), scores)
    assert scaled_leads(list(scores), crowded) == pytest.approx(leads, abs=1e-9)
    assert all(0 <= lead <= 1 for lead in leads.values())


def test_a_passage_without_a_score_gets_the_lead_of_its_rank():
    leads = scaled_leads([1, 2, 3, 4, 5, 6], {2: 0.6, 4: 0.8, 5: 0.2})
    assert leads == pytest.approx({1: 0.75, 2: 0.5, 3: 0.5, 4: 0.75, 5: 0, 6: 0})
    assert scaled_leads([1, 2], {}) == {1: 0, 2: 0}


def test_copies_of_the_query_have_no_lead_over_each_other():
    assert scaled_leads([1, 2], {1: 1.0, 2: 1.0}) == {1: 0, 2: 0}
