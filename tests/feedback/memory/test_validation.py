import random

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from feedback.memory.aggregate import noisy_or
from feedback.memory.agreement import earned_trust
from feedback.memory.judgments import Judgment, JudgmentSet, QueryJudgments
from feedback.memory.leakage import Provenance
from feedback.memory.validation import MemoryWeights, fit_and_test


def box(voters, subjects=30):
    """Each voter asks about each subject in words of their own, and marks its five passages."""
    ballots, vectors, terms = [], {}, {}
    for subject in range(subjects):
        for voter, opinion in voters.items():
            topic = len(ballots)
            vectors[topic], terms[topic] = np.eye(subjects)[subject], {f"s{subject}": 0.9, f"t{topic}": 0.44}
            marks = {5 * subject + at: Judgment(opinion(at), 1 - at / 10) for at in range(5)}
            ballots.append(
                QueryJudgments(voter, topic, marks, Provenance(topic + 1, topic + 1, frozenset([abs(voter)])))
            )
    return JudgmentSet(ballots, vectors, terms)


def honest(at):
    return 1 if at == 3 else -1


def test_grades_start_from_a_prior_that_they_help():
    assert fit_and_test(box({}), {}) == MemoryWeights() and MemoryWeights().support >= 1
    assert fit_and_test(box({1: honest}, subjects=1), {1: 1}) == MemoryWeights()
    assert fit_and_test(box({1: honest, 2: honest}, subjects=3), {1: 1, 2: 1}).support >= 1


def test_consistent_votes_gain_weight_and_random_ones_lose_it():
    assert fit_and_test(box({1: honest, 2: honest}), {1: 1, 2: 1}).support > MemoryWeights().support
    for seed in range(5):
        chance = random.Random(seed)
        voters = dict.fromkeys((1, 2), lambda at, chance=chance: chance.choice((1, -1)))
        assert fit_and_test(box(voters, subjects=100), {1: 1, 2: 1}).support < MemoryWeights().support / 3


def test_many_votes_that_only_confirm_the_order_count_in_part():
    def confirming(at):
        return 1 if at == 0 else -1

    few, many = (fit_and_test(box({1: confirming, 2: confirming}, subjects), {1: 1, 2: 1}) for subjects in (10, 200))
    assert few.gain == many.gain == 0 and 0 < many.support < few.support / 2


def test_repeating_oneself_adds_no_weight():
    repeated = box({1: honest, 2: honest})
    ballots = [judged._replace(voter=1) for judged in repeated.ballots]
    terms = {topic: {f"s{topic // 2}": 1.0} for topic in repeated.terms}
    weights = fit_and_test(JudgmentSet(ballots, repeated.vectors, terms), {1: 1})
    assert weights.support <= MemoryWeights().support and weights.gain == 0


def test_a_passage_that_is_judged_again_only_because_it_was_liked_adds_no_weight():
    for seed in range(3):
        chance = random.Random(seed)
        tossed = box(dict.fromkeys((1, 2), lambda at, chance=chance: chance.choice((1, -1))), subjects=150)
        for first, second in zip(tossed.ballots[::2], tossed.ballots[1::2], strict=True):
            for passage in (pk for pk, mark in first.marks.items() if mark.value < 0):
                second.marks[passage + 10_000] = second.marks.pop(passage)  # it was sunk, and another took its place
        ordered = fit_and_test(JudgmentSet(tossed.ballots, tossed.vectors, tossed.terms), {1: 1, 2: 1})
        leaking = [judged._replace(provenance=Provenance()) for judged in tossed.ballots]
        leaked = fit_and_test(JudgmentSet(leaking, tossed.vectors, tossed.terms), {1: 1, 2: 1})
        assert ordered.support < leaked.support / 2


def test_agents_help_to_predict_people_and_are_never_the_test():
    assert fit_and_test(box({-1: honest, 2: honest}), {-1: 0.5, 2: 1}).gain > 0
    assert fit_and_test(box({-1: honest, -2: honest}), {-1: 1, -2: 1}).ballots == 0


def test_a_hostile_member_loses_trust_and_the_others_keep_it():
    voters = {1: honest, 2: honest, 3: honest, 4: lambda at: -honest(at)}
    assert earned_trust(box(voters), dict.fromkeys(voters, 0.6)) == {1: 0.6, 2: 0.6, 3: 0.6, 4: 0}


@given(st.lists(st.floats(-1, 1)), st.floats(0, 1))
def test_no_amount_of_voting_takes_a_person_past_their_trust(weights, trust):
    assert max(noisy_or([(1, weight) for weight in weights], {1: trust})) <= trust + 1e-9
