"""Bayesian logistic regression over named features, by Laplace's approximation (Bishop, 2006, section 4.5)."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from agents.schemas import Numbers, Weight
from feedback.stats import fit_pairs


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
    # A case counts once as liked, as far as its target says, and once as disliked.
    rows, weights = np.r_[table, -table], np.r_[shares * targets, shares * (1 - targets)]
    means = fit_pairs(rows, weights, start, 1 / variances, offsets=np.r_[offsets, -offsets], tolerance=1e-14)
    chances = (1 + np.tanh((table @ means + offsets) / 2)) / 2
    curvature = (table.T * (shares * chances * (1 - chances))) @ table + np.diag(1 / variances)
    spread = np.diag(np.linalg.inv(curvature))
    return {name: Weight(round(float(means[at]), 3), round(float(spread[at]), 4)) for name, at in columns.items()}


def chance(log_odds: float, variance: float) -> float:
    """The less is known of the weights, the nearer it is to a half (MacKay, 1992)."""
    return (1 + math.tanh(log_odds / math.sqrt(1 + math.pi * variance / 8) / 2)) / 2
