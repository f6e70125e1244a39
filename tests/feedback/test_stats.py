import numpy as np
import pytest

from feedback.stats import Beta, fit_pairs, ndcg, sign_test
from search.evaluation.stats import paired_interval


def test_the_fit_finds_the_log_odds_beyond_those_known_beforehand():
    rows, shares, prior = np.array([[1.0], [-1.0]]), np.array([3.0, 1.0]), np.zeros(1)
    assert fit_pairs(rows, shares, prior, 0) == pytest.approx([np.log(3)], abs=1e-3)
    assert fit_pairs(rows, shares, prior, 0, offsets=np.array([1.0, -1.0])) == pytest.approx([np.log(3) - 1], abs=1e-3)


def test_ndcg_and_the_sign_test_by_hand():
    assert ndcg([0, 0, 1]) == 0.5 and ndcg([2, 1, 0]) == 1
    assert sign_test(9, 1) == pytest.approx(11 / 1024)


def test_a_beta_estimate_by_hand():
    assert Beta.prior(0.8, 5).update(0, 3).mean == 0.5
    assert Beta().deviation == pytest.approx(12**-0.5)
    assert Beta().update(1, 1).quantile(0.25) == pytest.approx(0.5)


def test_a_paired_interval_needs_neither_variance_nor_a_second_query():
    assert paired_interval([1, 1], [0.5, 0.5]) == paired_interval([1], [0.5]) == (0.5, 0.5)
    assert paired_interval([1, 0], [0, 1]) == (-1, 1)
