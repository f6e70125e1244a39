"""From weights and counts to the few things that can be said of a user."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from agents.profile import local_judge, traits
from agents.profile.local_judge import Faded
from agents.profile.observations import OPTIONS
from agents.schemas import Belief, Observation, Ruling, Weight
from search.plugins import Habits

DEFAULTS = {"depth": Habits().depth, **vars(Habits().style)}
_CITED = 5  # reviews for a belief
_NOTICEABLE = 0.6  # log-odds
_SURE, _HUNCH = 1.65, 0.9  # standard deviations. Three equal searches that agree make 1.73
_REPEATED = 3  # searches that must speak for a firm belief
_HABIT, _WHIM, _MAJORITY = 2.4, 0.4, 0.7  # faded counts, and a share
_TOPICS, _ADDITIONS = 8, 3


def of(
    evidence: Sequence[Faded], latest: Sequence[Faded], weights: Mapping[str, Weight], rulings: Mapping[str, Ruling]
) -> tuple[Belief, ...]:
    """`evidence` has feedback, and `latest` are the latest searches of any kind. Both are newest first."""
    beliefs = {belief.key: belief for belief in (*_topics(latest), *_options(evidence), *_additions(evidence))}
    for taste in _tastes(evidence, weights):
        if taste.kind != "topic":
            beliefs[taste.key] = taste
        elif taste.key in beliefs and taste.firm:
            beliefs[taste.key] = replace(taste, word=beliefs[taste.key].word)
    for key, ruling in rulings.items():
        learned = beliefs.pop(key, None)
        if not ruling.denied:
            if ruling.belief.kind in OPTIONS:
                beliefs = {other: belief for other, belief in beliefs.items() if belief.kind != ruling.belief.kind}
            agrees = learned and learned.sign == ruling.belief.sign
            beliefs[key] = replace(ruling.belief, firm=True, evidence=learned.evidence if learned and agrees else ())
    return tuple(beliefs.values())


def _tastes(evidence: Sequence[Faded], weights: Mapping[str, Weight]) -> Iterator[Belief]:
    strong = {
        name: weight
        for name, weight in weights.items()
        if name.partition(":")[0] in traits.KINDS and abs(weight.mean) >= _NOTICEABLE
    }
    pulls: dict[str, dict[int, float]] = {name: {} for name in strong}
    for search in evidence if strong else ():
        cases, rows = list(local_judge.cases(search)), search.sheet.rows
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
        if sureness >= _HUNCH:
            yield Belief(name, 1 if weight.mean > 0 else -1, firm, evidence=tuple(speaking[:_CITED]))


def _counted(sheets: Sequence[Faded], given: Callable[[Observation], Mapping[str, str]]) -> list[tuple[float, Belief]]:
    """Each key's faded count, the highest first."""
    holding: dict[str, list[Faded]] = defaultdict(list)
    for search in sheets:
        for key in given(search.sheet):
            holding[key].append(search)
    counted = (
        (
            sum(search.weight for search in some),
            Belief(key, 1, False, given(some[0].sheet)[key], tuple(search.review for search in some[:_CITED])),
        )
        for key, some in holding.items()
    )
    return sorted(counted, key=lambda pair: -pair[0])


def _topics(latest: Sequence[Faded]) -> Iterator[Belief]:
    for count, belief in _counted(latest, lambda sheet: _keyed("topic", sheet.asked))[:_TOPICS]:
        if count >= _HABIT:
            yield replace(belief, sign=0)


def _options(evidence: Sequence[Faded]) -> Iterator[Belief]:
    counted = _counted(evidence, lambda sheet: {f"{name}:{value}": value for name, value in sheet.options.items()})
    for name in OPTIONS:
        own = [(count, belief) for count, belief in counted if belief.kind == name]
        whole = sum(count for count, _ in own)
        for count, belief in own[:1]:
            if belief.subject != DEFAULTS[name] and count >= _WHIM and count > whole / 2:
                yield replace(belief, firm=count >= _HABIT and count >= _MAJORITY * whole)


def _additions(evidence: Sequence[Faded]) -> Iterator[Belief]:
    """Words that the user adds to most of the plans that they correct."""
    whole = sum(search.weight for search in evidence if search.sheet.replanned)
    for count, belief in _counted(evidence, lambda sheet: _keyed("adds", sheet.added))[:_ADDITIONS]:
        if len(belief.evidence) > 1 and count > whole / 2:
            yield replace(belief, firm=True)


def _keyed(kind: str, words: Mapping[str, str]) -> dict[str, str]:
    return {f"{kind}:{term}": word for term, word in words.items()}
