"""Beliefs: the few statements about a user that the fitted weights and decayed counts support."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from agents.profile import local_judge, traits
from agents.profile.local_judge import WeightedObservation
from agents.profile.observations import OPTIONS
from agents.schemas import Belief, Observation, Ruling, Weight
from search.plugins import Habits

DEFAULTS = {"depth": Habits().depth, **vars(Habits().style)}
_CITED = 5  # reviews for a belief
_NOTICEABLE = 0.6  # log-odds
_SURE, _TENTATIVE = 1.65, 0.9  # standard deviations. Three equal searches that agree make 1.73
_REPEATED = 3  # searches that must speak for a firm belief
_HABIT, _MIN_COUNT, _MAJORITY = 2.4, 0.4, 0.7  # faded counts, and a share
_TOPICS, _ADDITIONS = 8, 3


def derive_beliefs(
    evidence: Sequence[WeightedObservation],
    latest: Sequence[WeightedObservation],
    weights: Mapping[str, Weight],
    rulings: Mapping[str, Ruling],
) -> tuple[Belief, ...]:
    """`evidence` has feedback, and `latest` are the latest searches of any kind. Both are newest first."""
    beliefs = {belief.key: belief for belief in (*_topics(latest), *_options(evidence), *_additions(evidence))}
    for preference in _preferences(evidence, weights):
        if preference.kind != "topic":
            beliefs[preference.key] = preference
        elif preference.key in beliefs and preference.firm:
            beliefs[preference.key] = replace(preference, word=beliefs[preference.key].word)
    for key, ruling in rulings.items():
        learned = beliefs.pop(key, None)
        if not ruling.denied:
            if ruling.belief.kind in OPTIONS:
                beliefs = {other: belief for other, belief in beliefs.items() if belief.kind != ruling.belief.kind}
            agrees = learned and learned.sign == ruling.belief.sign
            beliefs[key] = replace(ruling.belief, firm=True, evidence=learned.evidence if learned and agrees else ())
    return tuple(beliefs.values())


def _preferences(evidence: Sequence[WeightedObservation], weights: Mapping[str, Weight]) -> Iterator[Belief]:
    strong = {
        name: weight
        for name, weight in weights.items()
        if name.partition(":")[0] in traits.KINDS and abs(weight.mean) >= _NOTICEABLE
    }
    pulls: dict[str, dict[int, float]] = {name: {} for name in strong}
    for search in evidence if strong else ():
        cases, rows = list(local_judge.cases(search)), search.observation.rows
        surprises = [case.weight * (case.target - (1 + math.tanh(case.offset / 2)) / 2) for case in cases]
        for name in strong.keys() & {name for case in cases for name in case.values}:
            usual = fmean(row.traits.get(name, 0) for row in rows)  # only a difference within the list speaks
            pull = sum(by * (case.values.get(name, 0) - usual) for by, case in zip(surprises, cases, strict=True))
            pulls[name][search.review] = pull * math.copysign(1, strong[name].mean)
    for name, weight in strong.items():
        speaking = sorted((pk for pk, pull in pulls[name].items() if pull > 0), key=lambda pk: -pulls[name][pk])
        # By how well the searches agree. The weight's own variance stays wide when a few folders make up every list.
        sureness = sum(pulls[name].values()) / (math.hypot(*pulls[name].values()) or 1)
        firm = len(speaking) >= _REPEATED and sureness >= _SURE
        if sureness >= _TENTATIVE:
            yield Belief(name, 1 if weight.mean > 0 else -1, firm, evidence=tuple(speaking[:_CITED]))


def _decayed_counts(
    observations: Sequence[WeightedObservation], given: Callable[[Observation], Mapping[str, str]]
) -> list[tuple[float, Belief]]:
    """Each key's faded count, the highest first."""
    holding: dict[str, list[WeightedObservation]] = defaultdict(list)
    for search in observations:
        for key in given(search.observation):
            holding[key].append(search)
    counted = (
        (
            sum(search.weight for search in some),
            Belief(key, 1, False, given(some[0].observation)[key], tuple(search.review for search in some[:_CITED])),
        )
        for key, some in holding.items()
    )
    return sorted(counted, key=lambda pair: -pair[0])


def _topics(latest: Sequence[WeightedObservation]) -> Iterator[Belief]:
    counted = _decayed_counts(latest, lambda observation: _belief_keys("topic", observation.asked))
    for count, belief in counted[:_TOPICS]:
        if count >= _HABIT:
            yield replace(belief, sign=0)


def _options(evidence: Sequence[WeightedObservation]) -> Iterator[Belief]:
    counted = _decayed_counts(
        evidence, lambda observation: {f"{name}:{value}": value for name, value in observation.options.items()}
    )
    for name in OPTIONS:
        own = [(count, belief) for count, belief in counted if belief.kind == name]
        whole = sum(count for count, _ in own)
        for count, belief in own[:1]:
            if belief.subject != DEFAULTS[name] and count >= _MIN_COUNT and count > whole / 2:
                yield replace(belief, firm=count >= _HABIT and count >= _MAJORITY * whole)


def _additions(evidence: Sequence[WeightedObservation]) -> Iterator[Belief]:
    """Words that the user adds to most of the plans that they correct."""
    whole = sum(search.weight for search in evidence if search.observation.replanned)
    counted = _decayed_counts(evidence, lambda observation: _belief_keys("adds", observation.added))
    for count, belief in counted[:_ADDITIONS]:
        if len(belief.evidence) > 1 and count > whole / 2:
            yield replace(belief, firm=True)


def _belief_keys(kind: str, words: Mapping[str, str]) -> dict[str, str]:
    return {f"{kind}:{term}": word for term, word in words.items()}
