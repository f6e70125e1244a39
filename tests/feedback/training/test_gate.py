import random
from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import gate as simulation
from feedback.releases.interleaving import team_draft
from feedback.schemas.training_report import Attempt, Gain, Report
from feedback.training import budget, gate
from feedback.training.dataset import Judgments, TrainingQuery
from feedback.training.measures import ScoredQueries
from feedback.training.replay import Candidates
from feedback.training.trainers import cutoff
from search.pipeline.rank.cutoff import CutOff

GOOD, BAD = [3, 2, 1, 0], [2, 3, 1, 0]  # scores, where the first passage is the liked one and the last was never shown
NONE = ScoredQueries([], [])


def side(scores, novel=0, kind="judged", values=None):
    """The first `novel` questions are unlike any other."""
    choice = Judgments(kind, values or {0: 1.0, 1: 0.0, 2: 0.0}, 1.0, (1,), {0: 1, 1: 1, 2: 1})
    ids = list(range(len(scores[0])))
    pools = [
        Candidates(TrainingQuery(str(at), "", [choice]), ids, ids, None, None, float(at < novel))
        for at in range(len(scores))
    ]
    return ScoredQueries(pools, [np.array(each, float) for each in scores])


def verdict(new, old, novel=0, made_up=(NONE, NONE)):
    return gate.judge(*(gate.EvalSets(side(s, novel), m, NONE) for s, m in zip((new, old), made_up, strict=True)))


def test_a_gain_must_be_worth_its_risk():
    assert verdict([GOOD] * 40, [GOOD] * 20 + [BAD] * 20).verdict == "better"
    assert verdict([GOOD] * 19, [BAD] * 19).verdict == "too_little"
    assert gate.is_worth_the_risk(Gain(0.015, -0.001, 0.031, 1000)) and not gate.is_worth_the_risk(
        Gain(0.015, -0.001, 0.031, 70)
    )
    unclear = verdict([GOOD] * 23 + [BAD] * 17, [BAD] * 23 + [GOOD] * 17)
    assert unclear.verdict == "no_gain" and unclear.gain.low < 0 < unclear.gain.mean and 10 < unclear.more_needed < 100


def test_in_simulation_a_real_gain_mostly_passes_and_a_loss_hardly_ever():
    better, worse = (simulation.signal_for(gain) for gain in (0.02, -0.01))
    assert sum(simulation.passes(seed, 200, better, 0.95) for seed in range(10)) >= 7
    assert sum(simulation.passes(seed, 200, worse, 0.95) for seed in range(20)) <= 1


def test_verified_answers_hold_a_release_back_only_if_they_fall_more_than_they_rise():
    def broken(new, old):
        sets = (
            gate.EvalSets(side([held_out] * 40), NONE, side(guards)) for held_out, guards in ((GOOD, new), (BAD, old))
        )
        return gate.judge(*sets).broken_guards

    assert broken([BAD, GOOD], [GOOD, GOOD]) == (0,) and broken([BAD, GOOD], [GOOD, BAD]) == ()


def test_surer_margins_in_the_same_order_are_no_gain():
    unsure = [[1.01, 1, 0.99, 0]] * 30 + [GOOD] * 10
    assert verdict([GOOD] * 40, unsure).verdict == "same_order"


def test_a_gain_among_the_judged_does_not_excuse_what_rises_above_them():
    assert verdict([[3, 2, 1, 4]] * 40, [GOOD] * 20 + [BAD] * 20).verdict == "unshown_loss"


def test_a_new_encoder_is_judged_by_plain_ranks_and_may_list_some_other_documents():
    def judged(new, encoder):
        old = gate.EvalSets(side([GOOD] * 188 + [BAD] * 12), NONE, NONE)
        return gate.judge(gate.EvalSets(side(new), NONE, NONE, encoder), old).verdict

    unshown_first = [3, 2, 1, 4]
    better = [unshown_first] * 20 + [GOOD] * 180
    assert (judged(better, "tuned"), judged(better, "")) == ("better", "unshown_loss")
    assert judged([unshown_first] * 60 + [GOOD] * 140, "tuned") == "unshown_loss"
    assert judged([[30, 20, 10, 0]] * 188 + [BAD] * 12, "tuned") == "no_gain"


def test_an_encoder_on_top_of_proven_weights_needs_no_proof_of_its_own_but_must_do_no_harm():
    def judged(new, is_proven):
        old = gate.EvalSets(side([BAD] * 21 + [GOOD] * 19), NONE, NONE)
        return gate.judge(gate.EvalSets(side(new), NONE, NONE, "tuned", is_proven), old).verdict

    slightly_better = [GOOD] * 21 + [BAD] * 19
    assert (judged(slightly_better, True), judged(slightly_better, False)) == ("better", "no_gain")
    assert judged([[3, 2, 1, 4]] * 40, True) == "unshown_loss" and judged([BAD] * 40, True) != "better"


def test_a_gain_on_familiar_questions_does_not_excuse_a_loss_on_others():
    assert verdict([BAD] * 12 + [GOOD] * 80, [GOOD] * 12 + [BAD] * 80, novel=12).verdict == "unseen_loss"
    assert verdict([GOOD] * 40, [BAD] * 40, made_up=(side([BAD] * 20), side([GOOD] * 20))).verdict == "unseen_loss"


def test_wider_margins_gain_nothing_on_random_labels():
    patterns = [dict(enumerate(each)) for each in set(permutations([1.0, 1.0, 0.0, 0.0]))]

    def mean(scores):
        pools = [side([scores] * len(patterns), values=values).pools[at] for at, values in enumerate(patterns)]
        return np.mean(list(ScoredQueries(pools, [np.array(scores)] * len(pools)).soft_ndcg().values()))

    assert mean([9, 6, 3, 0]) == pytest.approx(mean([0.3, 0.2, 0.1, 0]))


def test_chance_alone_seldom_passes():
    chance = np.random.default_rng(0)
    verdicts = Counter(verdict(*chance.normal(size=(2, 30, 3))).verdict for _ in range(100))
    assert verdicts["better"] <= 3


def test_approved_answers_do_not_vouch_for_grades_at_random():
    graded = side(np.random.default_rng(0).normal(size=(100, 4)).tolist() + [GOOD] * 60)
    for pool in graded.pools[100:]:
        pool.asked.outcome = "approved"
    assert not gate.predicts_labels(graded) and gate.predicts_labels(graded.only(set(map(str, range(90, 160)))))


def test_the_cut_off_follows_where_people_put_the_line():
    scores = [[2 - at / 20 for at in range(10)]] * 30
    rule, found = cutoff.fit(side(scores, kind="cut", values={at: float(at < 8) for at in range(10)}), CutOff())
    assert sum(rule.kept(scores[0])) == 8 and gate.is_significant(found)


def test_a_part_that_keeps_failing_rests():
    night = Report(
        questions=200,
        attempts=(Attempt("query_encoder", "no_gain", Gain(0.0), 60), Attempt("encoder", "used", Gain(0.02), 300)),
    )
    resting = [budget.is_resting("query_encoder", [night] * n, size) for n, size in ((1, 200), (2, 200), (2, 300))]
    assert resting == [False, True, False]


@given(st.permutations(range(8)), st.permutations(range(8)), st.integers())
def test_a_draft_gives_both_sides_as_many_picks(live, rival, seed):
    teams = team_draft(live, rival, random.Random(seed))
    assert sorted(teams) == sorted(live) and sum(teams.values()) == 0


def test_neither_side_of_a_draft_goes_first_more_often():
    firsts = [next(iter(team_draft([1, 2], [2, 1], random.Random(seed)).values())) for seed in range(400)]
    assert np.mean(firsts) == pytest.approx(0, abs=0.15)
