"""Conditional logit (McFadden, 1974): the weights under which the right option of each choice is likeliest."""

from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from search.core.vectors import Floats

_SHARPNESS = 4


class Choice(NamedTuple):
    options: Sequence[Mapping[str, float]]  # each one's features
    right: Sequence[bool]
    weight: float

    def only(self, names: Container[str]) -> "Choice":
        return self._replace(options=[{name: row[name] for name in row if name in names} for row in self.options])


def outcome(features: Mapping[str, float], happened: bool, weight: float) -> Choice:
    """Logistic regression is a choice between an event and an option with no features."""
    return Choice([features, {}], [happened, not happened], weight)


def fit(
    choices: Sequence[Choice], penalty: float, least: float | None = None, lift: Container[str] = ()
) -> dict[str, float]:
    """Any right option will do. `penalty` is the L2 penalty on the weights of standardised features.

    The features of `lift` count only as far as their sum is positive. Softplus stands in for that corner.
    """
    choices = [choice for choice in choices if any(choice.right) and not all(choice.right)]
    if not choices:
        raise ValueError("No example has both a right option and a wrong one. Give more questions.")
    options = [option for choice in choices for option in choice.options]
    names = list(dict.fromkeys(name for option in options for name in option))
    matrix = np.array([[option.get(name, 0) for name in names] for option in options], float)
    spread = matrix[[bool(option) for option in options]].std(0)
    right = np.concatenate([choice.right for choice in choices])
    sizes = [len(choice.options) for choice in choices]
    starts, owner = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(choices)), sizes)
    shares = np.array([choice.weight for choice in choices]) / sum(choice.weight for choice in choices)

    lifting = np.array([name in lift for name in names])
    lifted = matrix[:, lifting].any(1)

    def loss(weights: Floats) -> tuple[float, Floats]:
        corner = _SHARPNESS * matrix @ (weights * lifting)
        scores = matrix @ (weights * ~lifting) + lifted * np.logaddexp(0, corner) / _SHARPNESS
        odds = np.exp(np.maximum(scores - np.maximum.reduceat(scores, starts)[owner], -500))
        total, of_right = np.add.reduceat(odds, starts), np.add.reduceat(odds * right, starts)
        slopes = shares[owner] * odds * (1 / total[owner] - right / of_right[owner])
        gradient = np.where(lifting, (slopes * expit(corner)) @ matrix, slopes @ matrix)
        value = shares @ np.log(total / of_right) + penalty * np.sum((spread * weights) ** 2)
        return value, gradient + 2 * penalty * spread**2 * weights

    bounds = [(least, None)] * len(names)
    result = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-12)
    return {name: round(float(weight), 3) for name, weight in zip(names, result.x, strict=True) if weight}
