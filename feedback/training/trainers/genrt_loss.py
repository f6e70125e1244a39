"""Train GenRT's list model, and score cut lists by truncated DCG, in which an unwanted passage has a cost."""

from dataclasses import dataclass

import numpy as np

from search.pipeline.experimental import genrt
from search.pipeline.experimental.genrt import Array

_DISCOUNTS = 1 / np.log2(np.arange(genrt.LISTED) + 2)
_RANKED_STEPS = 4
_ROUNDS, _BATCH, _RATE = 200, 128, 0.03
_RANKING = 0.5  # the weight of its loss beside the stop head's
_PULL = 0.2  # towards the search's own order, in questions


@dataclass(frozen=True)
class Lists:
    rows: Array  # lists × passages × features
    values: Array  # lists × passages, from 0 (unwanted) to 1
    weights: Array  # by list

    def only(self, chosen: Array) -> "Lists":
        return Lists(self.rows[chosen], self.values[chosen], self.weights[chosen])

    def tdcg(self, order: Array, cost: float) -> Array:
        """Lists × places: the truncated DCG of stopping there, with the passages in that order."""
        gains = (self.values - cost * (1 - self.values)) * self.rows[:, :, 0]
        return (np.take_along_axis(gains, order, 1) * _DISCOUNTS).cumsum(1)


def trained(lists: Lists, cost: float) -> Array:
    """The ranking loss is GenRT's. The stop head maximises the expected TDCG, which beat its soft targets."""
    import autograd.numpy as xp
    from autograd import grad
    from autograd.misc.optimizers import adam
    from autograd.scipy.special import expit, logsumexp

    chance = np.random.default_rng(0)
    start = np.zeros(genrt.SIZE)
    for name in ("embed", "ask", "tell"):
        genrt.unpacked(start)[name][...] = chance.normal(0, 0.3, genrt.SHAPES[name])

    def loss(weights: Array, _round: int) -> float:
        some = lists.only(chance.permutation(len(lists.rows))[:_BATCH])
        w = genrt.unpacked(weights)
        order = genrt.decoded(genrt.unpacked(getattr(weights, "_value", weights)), some.rows)
        states, emitted = genrt.encoded(xp, w, some.rows), (order.cumsum(1) - order)[:, :_RANKED_STEPS]
        odds = genrt.choices(xp, w, some.rows, states, emitted)
        wanted = some.values[:, None] * some.rows[:, None, :, 0] * (1 - emitted)
        wanted /= np.maximum(1, wanted.sum(2, keepdims=True))
        ranking = xp.sum(wanted * (logsumexp(odds, axis=2, keepdims=True) - odds), axis=2) @ _DISCOUNTS[:_RANKED_STEPS]
        stop = expit(genrt.stops(xp, w, some.rows, states, order))
        reached = xp.exp(xp.log(1 - stop + 1e-9) @ np.tri(genrt.LISTED, k=-1).T)
        tdcg = some.tdcg(order.argmax(2), cost)
        stopping = -xp.sum(reached * stop * tdcg, axis=1)
        pulls = _PULL * xp.sum((weights - start) ** 2) / lists.weights.sum()
        return (_RANKING * ranking + stopping) @ some.weights / some.weights.sum() + pulls

    return np.asarray(adam(grad(loss), start, num_iters=_ROUNDS, step_size=_RATE))
