"""Ranking metrics on people's judgments, and the paired test that compares two rankings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from feedback.schemas.training_report import Gain
from feedback.stats import Array, dcg, fit_pairs, mean_and_error, pairs_of, t_test
from feedback.training.replay import Candidates

SLIPS = 0.05  # the share of preferences that are taken to be mistakes
_DEPTH = 10


@dataclass(frozen=True)
class ScoredQueries:
    """A release's scores for some questions' candidates."""

    pools: Sequence[Candidates]
    scores: Sequence[Array]

    def only(self, keys: set[str]) -> "ScoredQueries":
        kept = [at for at, pool in enumerate(self.pools) if pool.asked.key in keys]
        return ScoredQueries([self.pools[at] for at in kept], [self.scores[at] for at in kept])

    @cached_property
    def judged(self) -> dict[str, list[tuple[Array, Array, float]]]:
        """For each question, each person's judged passages: their scores, their values and the person's weight."""
        by_query: dict[str, list[tuple[Array, Array, float]]] = {}
        for pool, scores in zip(self.pools, self.scores, strict=True):
            for choice in pool.asked.judged:
                rows, values = pool.marks(choice.values)
                if len(set(values)) > 1:
                    by_query.setdefault(pool.asked.key, []).append((scores[rows], values, choice.weight))
        return by_query

    @property
    def weights(self) -> dict[str, float]:
        trust = {key: min(1, sum(weight for *_, weight in lists)) for key, lists in self.judged.items()}
        return {key: pool.asked.stands_for * trust[key] for pool in self.pools if (key := pool.asked.key) in trust}

    def soft_ndcg(self) -> dict[str, float]:
        """nDCG among the judged passages alone, so that neither side gains from having been the one that showed them.

        Ranks are expected ones, given how well the scores predict preferences (after SoftRank, Taylor et al., 2008).
        That takes far fewer questions to show a gain than counting swaps does.
        """
        if not self.judged:
            return {}
        lists = [(scores[:, None], *rest) for judged in self.judged.values() for scores, *rest in judged]
        (sharpness,) = fit_pairs(*pairs_of(lists), np.ones(1), 0.01, SLIPS, np.array([0.5]))  # type: ignore[arg-type]
        return self._ndcg(sharpness)

    def judged_ndcg(self) -> dict[str, float]:
        """The same with plain ranks."""
        return self._ndcg(1e9)

    def _ndcg(self, sharpness: float) -> dict[str, float]:
        from scipy.special import expit

        def ndcg(scores: Array, values: Array) -> float:
            ranks, gains = expit(sharpness * (scores - scores[:, None])).sum(1) - 0.5, values - values.min()
            discounts = 1 / np.log2(ranks + 2)
            # They must add up alike for any scores, or wider margins would gain even on random labels.
            discounts *= dcg(np.ones(len(ranks))) / discounts.sum()
            return float(gains @ discounts / dcg(np.sort(gains)[::-1]))

        return {
            key: float(np.average([ndcg(*one[:2]) for one in lists], weights=[one[2] for one in lists]))
            for key, lists in self.judged.items()
        }

    def ndcg_at_10(self) -> dict[str, float]:
        """nDCG@10 over all candidates, with any document that nobody liked as irrelevant. It favours the old side."""
        by_query = {}
        for pool, scores in zip(self.pools, self.scores, strict=True):
            if liked := _liked(pool):
                listed = list(dict.fromkeys(pool.documents[row] for row in np.argsort(-scores, kind="stable")))[:_DEPTH]
                by_query[pool.asked.key] = dcg([document in liked for document in listed]) / dcg([1] * len(liked))
        return by_query

    def first_is_right(self) -> dict[str, float]:
        """1 where the first passage is from a liked document. Only for questions that a person has judged."""
        return {
            pool.asked.key: float(pool.documents[int(scores.argmax())] in liked)
            for pool, scores in zip(self.pools, self.scores, strict=True)
            if (liked := _liked(pool)) and pool.asked.outcome != "unfaulted"
        }

    def reversed(self) -> "ScoredQueries":
        return ScoredQueries(self.pools, [-scores for scores in self.scores])

    def places(self) -> dict[str, int]:
        """Of each question's best-ranked liked passage, from 1."""
        by_query = {}
        for pool, scores in zip(self.pools, self.scores, strict=True):
            liked = {pk: 1 for choice in pool.asked.judged for pk in choice.named if choice.values[pk] > 0.5}
            rows, _ = pool.marks(liked)
            if rows:
                by_query[pool.asked.key] = int((scores > scores[rows].max()).sum()) + 1
        return by_query


def gain(new: dict[str, float], old: dict[str, float], weights: dict[str, float]) -> Gain:
    """A paired t-test over the questions that all three have."""
    keys = sorted(new.keys() & old.keys() & weights.keys())
    if len(keys) < 2:
        return Gain(questions=len(keys))
    mean, error = mean_and_error(np.array([new[k] - old[k] for k in keys]), np.array([weights[k] for k in keys]))
    reach, chance = t_test(mean, error, len(keys))
    return Gain(round(mean, 4), round(mean - reach, 4), round(mean + reach, 4), len(keys), float(f"{chance:.2g}"))


def _liked(pool: Candidates) -> set[int]:
    values = {pk: value for choice in pool.asked.judged for pk, value in choice.values.items() if value > 0.5}
    return {pool.documents[row] for row in pool.marks(values)[0]}
