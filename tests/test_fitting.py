import math

import pytest

from benchmarks.defaults.fitting import Choice, fit, outcome


def test_an_outcome_gets_the_log_odds_of_its_weighted_frequency():
    outcomes = [outcome({"bias": 1}, True, 3), outcome({"bias": 1}, False, 1)]
    assert fit(outcomes, penalty=0)["bias"] == pytest.approx(math.log(3), abs=0.001)


def test_any_right_option_counts_and_a_choice_with_none_is_left_out():
    options = [{"good": 1}, {"good": 1}, {"good": 0}]
    rights = ([True, True, False], [False, False, True], [False, False, False])
    assert fit([Choice(options, right, 1) for right in rights], penalty=0)["good"] == pytest.approx(
        -math.log(2), abs=0.001
    )
