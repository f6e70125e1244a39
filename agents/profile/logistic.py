"""Bayesian logistic regression over named features, by Laplace's approximation (Bishop, 2006, section 4.5)."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from agents.schemas import Numbers, Weight

_STEPS = 30
_LONGEST_STEP = 1.0  # a full Newton step can overshoot where the odds are long


class Case(NamedTuple):
    values: Numbers
    target: float  # from 0 to 1
    weight: float
    offset: float = 0.0  # log-odds that are known beforehand


def fit(cases: Sequence[Case], priors: Mapping[str, Weight]) -> dict[str, Weight]:
    """Of the features that have a prior."""
    columns = {name: at for at, name in enumerate(priors)}
    table = np.zeros((len(cases), len(columns)))
    for at, case in enumerate(cases):
        for name in case.values.keys() & columns.keys():
            table[at, columns[name]] = case.values[name]
    targets, shares, offsets = np.array([case[1:] for case in cases]).reshape(-1, 3).T
    start, variances = np.array(list(priors.values()), float).T
    means = start.copy()
    for _ in range(_STEPS):
        chances = (1 + np.tanh((table @ means + offsets) / 2)) / 2
        slope = table.T @ (shares * (targets - chances)) - (means - start) / variances
        curvature = (table.T * (shares * chances * (1 - chances))) @ table + np.diag(1 / variances)
        step = np.linalg.solve(curvature, slope)
        means += step / max(1, np.abs(step).max() / _LONGEST_STEP)
        if np.abs(step).max() < 1e-3:
            break
    spread = np.diag(np.linalg.inv(curvature))
    return {name: Weight(round(float(means[at]), 3), round(float(spread[at]), 4)) for name, at in columns.items()}


def chance(log_odds: float, variance: float) -> float:
    """The less is known of the weights, the nearer it is to a half (MacKay, 1992)."""
    return (1 + math.tanh(log_odds / math.sqrt(1 + math.pi * variance / 8) / 2)) / 2
