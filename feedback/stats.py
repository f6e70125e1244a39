"""The little statistics that learning rests on."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Ranked = tuple[Array, Array, float]  # items' features, their values, and a weight that all its pairs share


def pairs_of(lists: Sequence[Ranked]) -> tuple[Array, Array]:
    """For each pair of items of unequal value, the better one's features less the other's, and the pair's weight."""
    differences, shares = [], []
    for features, values, weight in lists:
        better, worse = np.nonzero(values[:, None] > values)
        differences.append(features[better] - features[worse])
        shares.append(np.full(len(better), weight / max(1, len(better))))
    return np.concatenate(differences), np.concatenate(shares)


def surprise(margins: Array, slips: float) -> Array:
    """The log loss of preferences with these log-odds, if that share of all preferences are given the wrong way."""
    return -np.log(slips + (1 - 2 * slips) * np.exp(-np.logaddexp(0, -margins)) + 1e-300)


def fit_pairs(
    pairs: Array, share: Array, prior: Array, strength: float = 1.0, slips: float = 0.0, least: Array | None = None
) -> Array:
    """Logistic regression on `pairs_of`, drawn towards `prior`. No weight falls below its `least`."""
    from scipy.optimize import minimize
    from scipy.special import expit

    def loss(weights: Array) -> tuple[float, Array]:
        margins, drift = pairs @ weights, weights - prior
        lost = surprise(margins, slips)
        slopes = (1 - 2 * slips) * expit(margins) * expit(-margins) * np.exp(lost)
        return float(share @ lost + strength * drift @ drift / 2), strength * drift - pairs.T @ (share * slopes)

    bounds = None if least is None else [(low, None) for low in least]
    return minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=bounds).x


def dcg(gains: Sequence[float] | Array) -> float:
    return float(np.sum(np.asarray(gains) / np.log2(np.arange(len(gains)) + 2)))


def mean_and_error(values: Array, weights: Array) -> tuple[float, float]:
    """The weighted mean of at least two values, and its standard error."""
    share = weights / weights.sum()
    mean = share @ values
    return float(mean), float(np.sqrt(share**2 @ (values - mean) ** 2 * len(values) / (len(values) - 1)))
