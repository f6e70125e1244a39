"""The chance that a user likes a passage: the collection's weights, plus how this user differs, plus their tastes."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from agents.judges import logistic
from agents.judges.logistic import Case
from agents.profile import features
from agents.profile.types import Numbers, Row, Ruling, Sheet, Weight

# Variances of the priors.
_SHARED, _OWN, _OWN_BIAS, _HINTED = 1.0, 0.15, 0.4, 4.0
_TRAITS = {"place": 3.0, "document": 1.5, "recent": 2.5, "chinese": 2.0, "topic": 0.25}
_RULED = 2.0  # log-odds for a taste that the user has pinned
_FEWEST_SEARCHES = 2  # that a trait must have come up in
_MOST_TRAITS = 100
_TOPIC_SURE = 1.5  # standard deviations. Most topics make no difference, and their noise would add up


class Faded(NamedTuple):
    """A sheet as evidence."""

    review: int
    sheet: Sheet
    weight: float
    baseline: Numbers  # of its collection


@dataclass(frozen=True)
class Verdict:
    row: Row
    chance: float
    unaided: float  # without the language model's word
    shares: Numbers  # of the log-odds, by feature and trait
    worth: float  # how much the user's own answer would teach: its doubt times that of the weights behind it


def judge(sheet: Sheet, baseline: Numbers, own: Mapping[str, Weight]) -> list[Verdict]:
    verdicts = []
    for row, tastes in zip(sheet.rows, contrasts(sheet), strict=True):
        values = row.features | {name: tastes[name] for name in tastes.keys() & own.keys()}
        weights = {name: own.get(name) or _prior(name) for name in values}
        shares = {name: value * (baseline.get(name, 0) + weights[name].mean) for name, value in values.items()}
        odds, doubt = sum(shares.values()), sum(value**2 * weights[name].variance for name, value in values.items())
        chance, unaided = logistic.chance(odds, doubt), logistic.chance(odds - shares.get("model", 0), doubt)
        verdicts.append(Verdict(row, chance, unaided, shares, chance * (1 - chance) * doubt))
    return verdicts


def upset(sheet: Sheet, baseline: Numbers, own: Mapping[str, Weight]) -> float:
    """How much better the user's judgments would have been foretold with no tastes at all."""

    def log_likelihood(weights: Mapping[str, Weight]) -> float:
        chances = ((each.row, min(0.999, max(0.001, each.chance))) for each in judge(sheet, baseline, weights))
        return sum(row.weight * math.log(1 - abs(row.said - p)) for row, p in chances if row.said is not None)

    plain = {name: weight for name, weight in own.items() if not _is_trait(name)}
    return round(max(0, log_likelihood(plain) - log_likelihood(own)), 2)


def fit_baseline(sheets: Sequence[tuple[Sheet, float]]) -> Numbers:
    """From members' judgments, each sheet with its member's trust."""
    rows = ((row, trust) for sheet, trust in sheets for row in sheet.rows)
    cases = [Case(row.features, row.said, trust * row.weight) for row, trust in rows if row.said is not None]
    priors = {name: Weight(mean, _SHARED) for name, mean in features.STOCK.items()}
    return {name: weight.mean for name, weight in logistic.fit(cases, priors).items()}


def fit_own(evidence: Sequence[Faded], rulings: Mapping[str, Ruling]) -> dict[str, Weight]:
    by_search = [list(cases(each)) for each in evidence]
    met = Counter(name for some in by_search for name in sorted({name for case in some for name in case.values}))
    traits = [name for name, count in met.most_common() if count >= _FEWEST_SEARCHES and _is_trait(name)]
    priors = {name: _prior(name) for name in (*features.STOCK, *traits[:_MOST_TRAITS])}
    for key, ruling in rulings.items():
        if _is_trait(key):
            priors[key] = Weight(0 if ruling.denied else _RULED * ruling.belief.sign, 0.01)
    fitted = logistic.fit([case for some in by_search for case in some], priors | {"hinted": Weight(0, _HINTED)})
    return {
        name: weight
        for name, weight in fitted.items()
        if not name.startswith("topic:") or abs(weight.mean) > _TOPIC_SURE * math.sqrt(weight.variance)
    }


def cases(evidence: Faded) -> Iterator[Case]:
    """Where the user judged nothing, weak signals stand in. They teach tastes only, and not their own worth."""
    sheet, baseline = evidence.sheet, evidence.baseline
    judged = sheet.judged
    for row, tastes in zip(sheet.rows, contrasts(sheet), strict=True):
        if row.said is not None:
            offset = sum(baseline.get(name, 0) * value for name, value in row.features.items())
            yield Case(row.features | tastes, row.said, evidence.weight * row.weight, offset)
        elif not judged and (hint := features.hint(row.features))[1]:
            offset = sum(baseline.get(name, 0) * row.features.get(name, 0) for name in features.MATCH)
            yield Case(tastes | {"hinted": 1.0}, hint[0], evidence.weight * hint[1], offset)


def contrasts(sheet: Sheet) -> list[Numbers]:
    """Each row's traits against the list's mean, so that one which all its passages share explains nothing.

    A single document is left as it is, which keeps the rows sparse.
    """
    sums: dict[str, float] = {}
    for row in sheet.rows:
        for name, value in row.traits.items():
            sums[name] = sums.get(name, 0) + value
    count = len(sheet.rows)
    means = {name: -sums[name] / count for name in sums if not name.startswith("document:") or sums[name] == count}
    lifted = (means | {name: value + means.get(name, 0) for name, value in row.traits.items()} for row in sheet.rows)
    return [{name: value for name, value in each.items() if abs(value) > 1e-9} for each in lifted]


def _is_trait(name: str) -> bool:
    return name.partition(":")[0] in _TRAITS


def _prior(name: str) -> Weight:
    return Weight(0, _TRAITS.get(name.partition(":")[0], _OWN_BIAS if name == "bias" else _OWN))
