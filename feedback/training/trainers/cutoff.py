"""How many passages the answerer is given. As in GenRT's truncated DCG, an unwanted one has a cost."""

from itertools import product

import numpy as np
from django.utils.translation import gettext_lazy as _

from feedback.schemas.training_report import Gain
from feedback.training import gate
from feedback.training.dataset import FOLDS
from feedback.training.measures import ScoredQueries, gain
from feedback.training.trainers.candidate import Candidate
from feedback.training.trainers.protocol import Part, Result, Stage, Trainer, TrainingContext
from search.pipeline.rank.cutoff import CutOff

_TRIED = [CutOff(most, gap) for most, gap in product((2, 3, 4, 5, 6, 8, 10), (0.3, 0.5, 0.8, 1.2, 2.0, None))]
_DEPTH = 10
# Against 1 for a liked passage. To miss the answer is far worse than to read a passage too many.
_DISLIKED = 0.02
_MISPLACED = 0.2  # for each passage on the other side of the line than a person put it


class CutOffTrainer(Trainer):
    stage = Stage.LIST
    parts = (Part("cut_off", _("How many passages are read"), ("cut_off",)),)

    def train(self, context: TrainingContext, best: Candidate) -> Result:
        evaluator, live = context.evaluator, best.config.cut_off
        rule, gained = fit(best.scored, live)
        if gate.is_significant(gained) and _keeps_pinned(best.eval_sets(evaluator, set()).regression, rule, live):
            return Result("used", gained, best.with_config(cut_off=rule))
        return Result("no_gain", gained)


def fit(queries: ScoredQueries, live: CutOff) -> tuple[CutOff, Gain]:
    """The best rule, and what rules that were chosen without each question gain over the live one."""
    rules, believed = [live, *_TRIED], gate.predicts_labels(queries)  # random ones would call for the longest list
    worth, folds, weights = {}, {}, {}
    for pool, scores in zip(queries.pools, queries.scores, strict=True):
        order, key = np.argsort(-scores, kind="stable")[:_DEPTH], pool.asked.key
        listed = [pool.passages[row] for row in order]
        cuts = [choice for choice in pool.asked.choices if choice.kind == "cut"]
        if cuts:
            values = [sum(_MISPLACED * c.weight * (2 * c.values.get(pk, 0) - 1) for c in cuts) for pk in listed]
        elif believed and pool.asked.judged:
            liked = {pk: value for c in pool.asked.judged for pk, value in c.values.items() if value > 0.5}
            values = [liked[pk] / len(liked) if pk in liked else -_DISLIKED for pk in listed]
        else:
            continue
        worth[key] = np.array([rule.kept(scores[order].tolist()) for rule in rules]) @ values
        folds[key], weights[key] = pool.asked.fold, min(1, sum(c.weight for c in cuts or pool.asked.judged))

    def best(without: int | None = None) -> int:
        return int(np.argmax(sum(weights[key] * worth[key] for key in worth if folds[key] != without)))

    chosen = [best(fold) for fold in range(FOLDS)]
    ours, theirs = {key: worth[key][chosen[folds[key]]] for key in worth}, {key: worth[key][0] for key in worth}
    return rules[best()], gain(ours, theirs, weights)


def _keeps_pinned(regression: ScoredQueries, rule: CutOff, live: CutOff) -> bool:
    """Whether each pinned question's passage is still read, if it was."""
    places = regression.places()
    for pool, scores in zip(regression.pools, regression.scores, strict=True):
        if place := places.get(pool.asked.key):
            now, before = (cut_off.kept(sorted(scores.tolist(), reverse=True))[place - 1] for cut_off in (rule, live))
            if before and not now:
                return False
    return True
