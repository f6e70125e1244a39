"""Label noise: how far to believe a person's judgments of a list. People slip, and the search's scores hint where."""

import math
from collections.abc import Mapping

_SHARPNESS = 2.5  # log-odds of relevance for each unit of score
_LIKED, _DISLIKED = 45.0, 0.1  # likelihood ratios, for people who miss one in ten and wrongly like one in fifty
_LEAST_PRIOR = 0.02  # a passage that was fetched from far down the list is no slip
_NONE_RELEVANT = 0.15


def likelihood_ratio(vote: float) -> float:
    """How much likelier a vote from -1 to 1 is for the relevant passage than for another."""
    return _LIKED if vote > 0 else _DISLIKED if vote < 0 else 1.0


def chances(marks: Mapping[int, tuple[float, float]]) -> dict[int, float]:
    """For each passage, the chance that it is the relevant one. A mark is a vote from -1 to 1, and a score."""
    best = max((score for _, score in marks.values()), default=0)
    prior = {pk: math.exp(_SHARPNESS * (score - best)) for pk, (_, score) in marks.items()}
    whole = sum(prior.values())
    odds = {pk: max(prior[pk] / whole, _LEAST_PRIOR) * likelihood_ratio(vote) for pk, (vote, _) in marks.items()}
    total = sum(odds.values()) + _NONE_RELEVANT
    return {pk: weight / total for pk, weight in odds.items()}
