"""The chance that a user likes a passage: the collection's weights, plus how this user differs, plus their tastes."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from agents.profile import features, logistic
from agents.profile.logistic import Case
from agents.schemas import Numbers, Observation, Row, Ruling, Weight

# Variances of the priors.
_SHARED, _OWN, _OWN_BIAS, _HINTED = 1.0, 0.3, 1.0, 4.0
_TRAITS = {"place": 3.0, "document": 1.5, "recent": 2.5, "chinese": 2.0, "topic": 0.25}
_RULED = 2.0  # log-odds for a taste that the user has pinned
_FEWEST_SEARCHES = 2  # that a trait must have come up in
_MOST_TRAITS = 100
_TOPIC_SURE = 1.5  # standard deviations. Most topics make no difference, and their noise would add up


class Faded(NamedTuple):
    """A sheet as evidence."""

    review: int
    sheet: Observation
    weight: float
    baseline: Numbers  # of its collection


@dataclass(frozen=True)
class Verdict:
    row: Row
    chance: float
    unaided: float  # without the language model's word
    shares: Numbers  # of the log-odds, by feature and trait
    worth: float  # how much the user's own answer would teach: its doubt times that of the weights behind it


def judge(sheet: Observation, baseline: Numbers, own: Mapping[str, Weight]) -> list[Verdict]:
    verdicts = []
    for row in sheet.rows:
        values = row.features | {name: value for name, value in row.traits.items() if name in own}
        weights = {name: own.get(name) or _prior(name) for name in values}
        shares = {name: value * (baseline.get(name, 0) + weights[name].mean) for name, value in values.items()}
        odds, doubt = sum(shares.values()), sum(value**2 * weights[name].variance for name, value in values.items())
        chance, unaided = logistic.chance(odds, doubt), logistic.chance(odds - shares.get("model", 0), doubt)
        verdicts.append(Verdict(row, chance, unaided, shares, chance * (1 - chance) * doubt))
    return verdicts


def against_profile(sheet: Observation, baseline: Numbers, own: Mapping[str, Weight]) -> Observation:
    """A judged sheet, with what the tastes foretold, and how much better it would have been foretold without them."""
    verdicts = judge(sheet, baseline, own)
    plain = judge(sheet, baseline, {name: weight for name, weight in own.items() if not _is_trait(name)})

    def log_likelihood(some: Sequence[Verdict]) -> float:
        chances = ((verdict.row, min(0.999, max(0.001, verdict.chance))) for verdict in some)
        return sum(row.weight * math.log(1 - abs(row.said - p)) for row, p in chances if row.said is not None)

    rows = (replace(v.row, taste=round(sum(v.shares.get(name, 0) for name in v.row.traits), 2)) for v in verdicts)
    return replace(sheet, rows=tuple(rows), upset=round(max(0, log_likelihood(plain) - log_likelihood(verdicts)), 2))


def fit_baseline(sheets: Sequence[tuple[Observation, float]]) -> Numbers:
    """From members' judgments, each sheet with its member's trust.

    Tastes are allowed for: they lift poor matches that are then liked, which would make a match look worthless.
    """
    rows = ((row, trust) for sheet, trust in sheets for row in sheet.rows)
    cases = [
        Case(row.features | {"taste": row.taste}, row.said, trust * row.weight)
        for row, trust in rows
        if row.said is not None
    ]
    priors = {name: Weight(mean, _SHARED) for name, mean in (features.STOCK | {"taste": 1}).items()}
    return {name: weight.mean for name, weight in logistic.fit(cases, priors).items() if name != "taste"}


def fit_own(evidence: Sequence[Faded], rulings: Mapping[str, Ruling]) -> dict[str, Weight]:
    by_search = [list(cases(search)) for search in evidence]
    met: Counter[str] = Counter()
    for search, some in zip(evidence, by_search, strict=True):
        # A trait that a whole list shares would only soak up how hard the user is to please.
        named = {name for case in some for name in case.values if _is_trait(name)}
        met.update(sorted(name for name in named if len({row.traits.get(name) for row in search.sheet.rows}) > 1))
    traits = [name for name, count in met.most_common(_MOST_TRAITS) if count >= _FEWEST_SEARCHES]
    priors = {name: _prior(name) for name in (*features.STOCK, *traits)} | {"hinted": Weight(0, _HINTED)}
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


def cases(evidence: Faded) -> Iterator[Case]:
    """Where the user judged nothing, weak signals stand in. They teach tastes only, and not their own worth."""
    sheet, baseline = evidence.sheet, evidence.baseline
    judged = sheet.judged
    for row in sheet.rows:
        if row.said is not None:
            offset = sum(baseline.get(name, 0) * value for name, value in row.features.items())
            yield Case(row.features | row.traits, row.said, evidence.weight * row.weight, offset)
        elif not judged and (hint := features.hint(row.features))[1]:
            offset = sum(baseline.get(name, 0) * row.features.get(name, 0) for name in features.MATCH)
            yield Case(row.traits | {"hinted": 1.0}, hint[0], evidence.weight * hint[1], offset)


def _is_trait(name: str) -> bool:
    return name.partition(":")[0] in _TRAITS


def _prior(name: str) -> Weight:
    return Weight(0, _TRAITS.get(name.partition(":")[0], _OWN_BIAS if name == "bias" else _OWN))
