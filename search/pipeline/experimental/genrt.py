"""GenRT (Xu et al., 2024), made small: one model reads the list, emits passages one by one, and says when to stop.

The same code serves with NumPy and trains under autograd, so each function takes its array module as `xp`.
"""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any

import numpy as np

from search.core.evidence import Evidence
from search.core.plan import Plan
from search.pipeline.rank.cutoff import Truncation

Array = Any  # NumPy's, or autograd's stand-in for one

LISTED = 12  # passages that it reads
AHEAD = 4  # that the stop head sees
FEATURES, WIDTH = 9, 8
SHAPES = {
    "embed": (FEATURES, WIDTH),
    "ask": (WIDTH, WIDTH),
    "tell": (WIDTH, WIDTH),
    "rank": (WIDTH,),
    "follow": (WIDTH, WIDTH),
    "stop": (2 * WIDTH + 2 * FEATURES + 1,),
}
SIZE = sum(int(np.prod(shape)) for shape in SHAPES.values())
SHARPNESS = 3.0  # log-odds for each unit of the search's own score, from which the model starts
ABSENT = -1e4
_USUAL_SCORE = 1.5
_UNREAD = -10.0  # stands for the logit of a passage that the cross-encoder did not read


def features(scores: Sequence[float], signals: Sequence[Mapping[str, float]], documents: Sequence[int]) -> Array:
    """A row for each of the best passages, and rows of zeros up to `LISTED`. The first column marks the real ones."""
    rows = np.zeros((LISTED, FEATURES))
    for at, (score, own, document) in enumerate(zip(scores[:LISTED], signals, documents, strict=False)):
        raw = own.get("reranker", _UNREAD) / 5, 3 * own.get("dense", 0) - 1.5, 3 * own.get("nearness", 0)
        rows[at] = (
            1,
            score - scores[0],
            score - _USUAL_SCORE,
            *raw,
            2 / (at + 2),
            document == documents[0],
            document in documents[:at],
        )
    return rows


def scores_in(rows: Array) -> list[float]:
    return [row[2] + _USUAL_SCORE for row in rows if row[0]]


def unpacked(weights: Array) -> dict[str, Array]:
    ends = np.cumsum([np.prod(shape) for shape in SHAPES.values()])
    return {
        name: weights[end - np.prod(shape) : end].reshape(shape)
        for (name, shape), end in zip(SHAPES.items(), ends, strict=True)
    }


def encoded(xp: Any, w: Mapping[str, Array], rows: Array) -> Array:
    """Lists × passages × width: each passage, after attending to all the others."""
    own = xp.tanh(rows @ w["embed"])
    attention = xp.exp(xp.tanh(own @ w["ask"]) @ xp.swapaxes(own, 1, 2) / WIDTH**0.5) * rows[:, None, :, 0]
    return own + xp.tanh(attention @ own / xp.sum(attention, axis=2, keepdims=True) @ w["tell"])


def choices(xp: Any, w: Mapping[str, Array], rows: Array, states: Array, emitted: Array) -> Array:
    """Lists × steps × passages: the log-odds of coming next. `emitted` marks those that came before each step."""
    said = emitted @ states / np.maximum(1, emitted.sum(2, keepdims=True))
    scores = SHARPNESS * rows[:, None, :, 1] + (w["rank"] + said @ w["follow"]) @ xp.swapaxes(states, 1, 2)
    return scores + ABSENT * np.maximum(emitted, 1 - rows[:, None, :, 0])


def decoded(w: Mapping[str, Array], rows: Array) -> Array:
    """Lists × steps × passages, with a one for the passage that each step emits."""
    states, order = encoded(np, w, rows), np.zeros((len(rows), LISTED, LISTED))
    for step in range(LISTED):
        before = order.sum(1, keepdims=True)
        chosen = (choices(np, w, rows, states, before) + ABSENT * before)[:, 0].argmax(1)
        order[np.arange(len(rows)), step, chosen] = 1
    return order


def stops(xp: Any, w: Mapping[str, Array], rows: Array, states: Array, order: Array) -> Array:
    """Lists × steps: the log-odds of stopping after each, from what has been emitted and what would come next."""
    so_far, following = np.tri(LISTED) / np.arange(1, LISTED + 1)[:, None], np.eye(LISTED, k=1)
    ahead = (np.tri(LISTED, k=AHEAD) - np.tri(LISTED)) / AHEAD
    states, rows, first = order @ states, order @ rows, np.broadcast_to(np.eye(LISTED, 1), (len(order), LISTED, 1))
    seen = xp.concatenate([so_far @ states, ahead @ states, rows, following @ rows, first], axis=2)
    return seen @ w["stop"] - ABSENT / 100 * (1 - (following @ rows)[:, :, 0])


def read(weights: Array, rows: Array) -> tuple[Array, Array]:
    """For each list, its rows in the new order, and how many of them to keep."""
    w = unpacked(weights)
    order = decoded(w, rows)
    return order.argmax(2), 1 + (stops(np, w, rows, encoded(np, w, rows), order) > 0).argmax(1)


@dataclass(frozen=True)
class GenRT:
    weights: tuple[float, ...]
    fallback: Truncation  # for lists unlike those that it was trained on

    def cut(self, ranked: list[Evidence], plan: Plan, dismissed: Set[int]) -> tuple[list[Evidence], list[Evidence]]:
        """Each passage takes the score of its new place, so later steps see one ranking."""
        eligible = [item for item in ranked if item.passage.id not in dismissed]
        if not (eligible and _is_as_trained(ranked, plan)):
            return self.fallback.cut(ranked, plan, dismissed)
        best = eligible[:LISTED]
        rows = features(*zip(*((item.score, item.features, item.passage.document) for item in best), strict=True))
        (order,), (count,) = read(np.array(self.weights), rows[None])
        moved = [best[at].plus("list", place.score - best[at].score) for at, place in zip(order, best, strict=False)]
        others = [*eligible[LISTED:], *(item for item in ranked if item.passage.id in dismissed)]
        ranked = sorted(moved + others, key=lambda item: -item.score)
        return ranked, [item for item in ranked if item.passage.id not in dismissed][:count]


def _is_as_trained(ranked: Sequence[Evidence], plan: Plan) -> bool:
    """It knows only lists from one search, which the cross-encoder has read and no trial has mixed."""
    reranked = any("reranker" in item.features for item in ranked)
    return len(plan.subqueries) == 1 and reranked and not any("trial" in item.contributions for item in ranked)
