"""Per-user relevance model: logistic regression on the collection's weights, the user's offsets and preferences."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from agents.profile import features, logistic
from agents.profile.logistic import Case
from agents.schemas import Numbers, Observation, ObservedPassage, Ruling, Weight

# Variances of the priors.
_SHARED, _OWN, _OWN_BIAS, _HINTED = 1.0, 0.3, 1.0, 4.0
_TRAITS = {"place": 3.0, "document": 1.5, "recent": 2.5, "chinese": 2.0, "topic": 0.25}
_RULED = 2.0  # log-odds for a preference that the user has pinned
_FEWEST_SEARCHES = 2  # that a trait must have come up in
_MOST_TRAITS = 100
_TOPIC_SURE = 1.5  # standard deviations. Most topics make no difference, and their noise would add up


class WeightedObservation(NamedTuple):
    """An observation with its weight after decay."""

    review: int
    observation: Observation
    weight: float
    baseline: Numbers  # of its collection


@dataclass(frozen=True)
class Prediction:
    row: ObservedPassage
    chance: float
    unaided: float  # without the language model's word
    shares: Numbers  # of the log-odds, by feature and trait


def predict(observation: Observation, baseline: Numbers, own: Mapping[str, Weight]) -> list[Prediction]:
    predictions = []
    for row in observation.rows:
        values = row.features | {name: value for name, value in row.traits.items() if name in own}
        weights = {name: own.get(name) or _prior(name) for name in values}
        shares = {name: value * (baseline.get(name, 0) + weights[name].mean) for name, value in values.items()}
        odds, doubt = sum(shares.values()), sum(value**2 * weights[name].variance for name, value in values.items())
        chance, unaided = logistic.chance(odds, doubt), logistic.chance(odds - shares.get("model", 0), doubt)
        predictions.append(Prediction(row, chance, unaided, shares))
    return predictions


def record_surprise(observation: Observation, baseline: Numbers, own: Mapping[str, Weight]) -> Observation:
    """Surprise: add to a judged observation the preferences' log-odds, and the log-likelihood that they lost."""
    predictions = predict(observation, baseline, own)
    plain = predict(observation, baseline, {name: weight for name, weight in own.items() if not _is_trait(name)})

    def log_likelihood(some: Sequence[Prediction]) -> float:
        chances = ((prediction.row, min(0.999, max(0.001, prediction.chance))) for prediction in some)
        return sum(row.weight * math.log(1 - abs(row.said - p)) for row, p in chances if row.said is not None)

    rows = (replace(v.row, taste=round(sum(v.shares.get(name, 0) for name in v.row.traits), 2)) for v in predictions)
    return replace(
        observation, rows=tuple(rows), upset=round(max(0, log_likelihood(plain) - log_likelihood(predictions)), 2)
    )


def fit_baseline(observations: Sequence[tuple[Observation, float]]) -> Numbers:
    """From members' judgments, each observation with its member's trust.

    Preferences are allowed for: they lift poor matches that are then liked, which would make a match look worthless.
    """
    rows = ((row, trust) for observation, trust in observations for row in observation.rows)
    cases = [
        Case(row.features | {"taste": row.taste}, row.said, trust * row.weight)
        for row, trust in rows
        if row.said is not None
    ]
    priors = {name: Weight(mean, _SHARED) for name, mean in (features.DEFAULT_WEIGHTS | {"taste": 1}).items()}
    return {name: weight.mean for name, weight in logistic.fit(cases, priors).items() if name != "taste"}


def fit_user_weights(evidence: Sequence[WeightedObservation], rulings: Mapping[str, Ruling]) -> dict[str, Weight]:
    by_search = [list(cases(search)) for search in evidence]
    met: Counter[str] = Counter()
    for search, some in zip(evidence, by_search, strict=True):
        # A trait that a whole list shares would only soak up how hard the user is to please.
        named = {name for case in some for name in case.values if _is_trait(name)}
        met.update(sorted(name for name in named if len({row.traits.get(name) for row in search.observation.rows}) > 1))
    traits = [name for name, count in met.most_common(_MOST_TRAITS) if count >= _FEWEST_SEARCHES]
    priors = {name: _prior(name) for name in (*features.DEFAULT_WEIGHTS, *traits)} | {"hinted": Weight(0, _HINTED)}
    ruled = {
        key: Weight(0 if ruling.denied else _RULED * ruling.belief.sign, 0.01)
        for key, ruling in rulings.items()
        if _is_trait(key)
    }
    fitted = logistic.fit([case for some in by_search for case in some], priors | ruled)
    return {
        name: weight
        for name, weight in fitted.items()
        if not name.startswith("topic:") or abs(weight.mean) > _TOPIC_SURE * math.sqrt(weight.variance)
    }


def cases(evidence: WeightedObservation) -> Iterator[Case]:
    """Where the user judged nothing, weak signals stand in. They teach preferences only, and not their own worth."""
    observation, baseline = evidence.observation, evidence.baseline
    judged = observation.judged
    for row in observation.rows:
        if row.said is not None:
            offset = sum(baseline.get(name, 0) * value for name, value in row.features.items())
            yield Case(row.features | row.traits, row.said, evidence.weight * row.weight, offset)
        elif not judged and (hint := features.implicit_label(row.features))[1]:
            offset = sum(baseline.get(name, 0) * row.features.get(name, 0) for name in features.MATCH)
            yield Case(row.traits | {"hinted": 1.0}, hint[0], evidence.weight * hint[1], offset)


def _is_trait(name: str) -> bool:
    return name.partition(":")[0] in _TRAITS


def _prior(name: str) -> Weight:
    return Weight(0, _TRAITS.get(name.partition(":")[0], _OWN_BIAS if name == "bias" else _OWN))
