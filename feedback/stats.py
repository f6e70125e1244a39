"""The statistics that learning rests on: logistic models, nDCG, significance tests and the Beta estimate."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Ranked = tuple[Array, Array, float]  # items' features, their values, and a weight that all its pairs share

_NONE_RIGHT = 0.3  # the odds that a list lacks the right row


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
    pairs: Array,
    share: Array,
    prior: Array,
    strength: float | Array = 1.0,
    slips: float = 0.0,
    least: Array | None = None,
    *,
    offsets: float | Array = 0.0,
    tolerance: float | None = None,
) -> Array:
    """Logistic regression on rows that should have positive log-odds, such as those of `pairs_of`.

    The prior is Gaussian, with `strength` as its precision. No weight falls below its `least`. `offsets` are log-odds
    that are known beforehand.
    """
    from scipy.optimize import minimize
    from scipy.special import expit

    def loss(weights: Array) -> tuple[float, Array]:
        margins, drift = pairs @ weights + offsets, weights - prior
        lost = surprise(margins, slips)
        slopes = (1 - 2 * slips) * expit(margins) * expit(-margins) * np.exp(lost)
        return float(share @ lost + strength * drift @ drift / 2), strength * drift - pairs.T @ (share * slopes)

    bounds = None if least is None else [(low, None) for low in least]
    return minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=bounds, tol=tolerance).x


def fit_choices(
    features: Array, sizes: NDArray[np.int64], shares: Array, prior: Array, variance: Array, slips: float
) -> Array:
    """Conditional logit (McFadden, 1974), with no negative weight. The rows are lists of those sizes, end to end.

    `shares` say how much each row was chosen, and `slips` is the share of choices that are at random.
    """
    from scipy.optimize import minimize

    starts = sizes.cumsum() - sizes

    def loss(weights: Array) -> float:
        logits = features @ weights
        odds = np.exp(logits - np.maximum.reduceat(logits, starts).repeat(sizes))
        chances = (1 - slips) * odds / np.add.reduceat(odds, starts).repeat(sizes) + slips / sizes.repeat(sizes)
        return float(((weights - prior) ** 2 / variance).sum() / 2 - shares @ np.log(chances))

    return np.array(minimize(loss, prior, bounds=[(0, None)] * len(prior)).x)


def fit_noisy_choices(
    features: Array, ratios: Array, sizes: Sequence[int], shares: Array, prior: Array, strength: float, least: Array
) -> Array:
    """Conditional logit, where the right row of each list is known only through labels that may be slips.

    `ratios` say how much likelier a list's labels are if that row is the right one than if none is. `shares` weigh
    the lists. The prior is as in `fit_pairs`.
    """
    from scipy.optimize import minimize

    starts, owner = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(sizes)), sizes)

    def loss(weights: Array) -> tuple[float, Array]:
        logits, drift = features @ weights, weights - prior
        odds = np.exp(logits - np.maximum.reduceat(logits, starts)[owner])
        chances = odds / np.add.reduceat(odds, starts)[owner]
        expected = np.add.reduceat(chances * ratios, starts)
        likelihood = expected + _NONE_RIGHT
        slopes = (shares / likelihood)[owner] * chances * (ratios - expected[owner])
        return float(strength * drift @ drift / 2 - shares @ np.log(likelihood)), strength * drift - slopes @ features

    return minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=[(low, None) for low in least]).x


def dcg(gains: Sequence[float] | Array) -> float:
    return float(np.sum(np.asarray(gains) / np.log2(np.arange(len(gains)) + 2)))


def ndcg(gains: Sequence[float] | Array) -> float:
    """Of gains in ranked order, of which one at least is positive."""
    return dcg(gains) / dcg(np.sort(gains)[::-1])


def mean_and_error(values: Array, weights: Array) -> tuple[float, float]:
    """The weighted mean of at least two values, and its standard error."""
    share = weights / weights.sum()
    mean = share @ values
    return float(mean), float(np.sqrt(share**2 @ (values - mean) ** 2 * len(values) / (len(values) - 1)))


def t_test(mean: float, error: float, count: int) -> tuple[float, float]:
    """Half the width of the mean's 95% interval, and the one-sided p-value of its being above 0."""
    from scipy.stats import t

    return float(t.ppf(0.975, count - 1)) * error, float(t.sf(mean / max(error, 1e-6), count - 1))


def normal_loss(z: float) -> float:
    """How far below 0 a normal variable is expected to fall, if its mean is z and its deviation 1."""
    from scipy.stats import norm

    return float(norm.pdf(z) - z * norm.sf(z))


def fisher_test(table: Sequence[Sequence[int]]) -> float:
    """The one-sided p-value of the first row's rate being the higher. A row counts hits, and then misses."""
    from scipy.stats import fisher_exact

    return float(fisher_exact(table, alternative="greater").pvalue)


def sign_test(wins: int, losses: int) -> float:
    """The one-sided p-value of so many wins, if a win and a loss are equally likely."""
    from scipy.stats import binomtest

    return float(binomtest(wins, wins + losses, alternative="greater").pvalue)


@dataclass(frozen=True)
class Beta:
    """A Beta estimate of a rate: counts of successes and trials, which include the prior's. It starts uniform."""

    successes: float = 1
    trials: float = 2

    @classmethod
    def prior(cls, mean: float, trials: float) -> "Beta":
        return cls(mean * trials, trials)

    def update(self, successes: float, trials: float) -> "Beta":
        return Beta(self.successes + successes, self.trials + trials)

    @property
    def mean(self) -> float:
        return self.successes / self.trials

    @property
    def deviation(self) -> float:
        return math.sqrt(self.mean * (1 - self.mean) / (self.trials + 1))

    def quantile(self, share: float) -> float:
        from scipy.special import betaincinv

        return float(betaincinv(self.successes, self.trials - self.successes, share))
