"""The little statistics that learning rests on."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def fit_preferences(lists: Sequence[tuple[Array, Array, float]], prior: Array, strength: float = 1.0) -> Array:
    """Weights under which items of higher value score higher: pairwise logistic regression, drawn towards `prior`.

    Each list is its items' features, their values, and its weight, which all its pairs share.
    """
    from scipy.optimize import minimize
    from scipy.special import expit

    differences, shares = [], []
    for features, values, weight in lists:
        better, worse = np.nonzero(values[:, None] > values)
        differences.append(features[better] - features[worse])
        shares.append(np.full(len(better), weight / max(1, len(better))))
    pairs, share = np.concatenate(differences), np.concatenate(shares)

    def loss(weights: Array) -> tuple[float, Array]:
        margins, drift = pairs @ weights, weights - prior
        value = share @ np.logaddexp(0, -margins) + strength * drift @ drift / 2
        return value, strength * drift - pairs.T @ (share * expit(-margins))

    return minimize(loss, prior, jac=True).x


def mean_and_error(values: Array, weights: Array) -> tuple[float, float]:
    """The weighted mean of at least two values, and its standard error."""
    share = weights / weights.sum()
    mean = share @ values
    return float(mean), float(np.sqrt(share**2 @ (values - mean) ** 2 * len(values) / (len(values) - 1)))
