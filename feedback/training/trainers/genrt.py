"""GenRT's list model as a trainer. Cut lists are scored by truncated DCG, in which an unwanted passage has a cost."""

from dataclasses import dataclass, replace

import numpy as np
from django.utils.translation import gettext_lazy as _

from feedback.schemas.release_config import ReleaseConfig
from feedback.schemas.training_report import Gain
from feedback.training import gate
from feedback.training.budget import Clock
from feedback.training.measures import ScoredQueries, gain
from feedback.training.replay import Candidates
from feedback.training.trainers.candidate import Candidate
from feedback.training.trainers.protocol import Part, Result, Stage, Trainer, TrainingContext
from search.pipeline.experimental import genrt
from search.pipeline.experimental.genrt import Array

# What an unwanted passage costs, against 1 for a liked one. The highest is taken that loses no answers: at GenRT's own
# cost of 1 the best list is one or two passages long, and lacks the answer for a sixth more of the questions.
COSTS = (0.3, 0.1, 0.03)
_LOST = 0.02  # the share of questions that may lose their last liked passage, net
_FOLDS = 3
_SECONDS = 60  # beyond the job's time, if the other models have taken it all
_DISCOUNTS = 1 / np.log2(np.arange(genrt.LISTED) + 2)
_RANKED_STEPS = 4
_ROUNDS, _BATCH, _RATE = 200, 128, 0.03
_RANKING = 0.5  # the weight of its loss beside the stop head's
_PULL = 0.2  # towards the search's own order, in questions


class GenRTTrainer(Trainer):
    stage = Stage.LIST
    parts = (Part("list_model", _("The model that orders the list and ends it"), ("list_model",), 100),)

    def train(self, context: TrainingContext, best: Candidate) -> Result:
        if not context.options.parts and len(best.scored.judged) < self.parts[0].fewest_questions:
            return Result("too_little")
        context.evaluator.progress("list_model", 0)
        regression = best.eval_sets(context.evaluator, set()).regression
        weights, gained = fit(best.scored, regression, best.config, Clock(_SECONDS))
        if not weights:
            return Result("no_gain", gained)
        return Result("used", gained, best.with_config(list_model=weights))

    def carry_over(self, config: ReleaseConfig) -> ReleaseConfig:
        """It knows only the scores that it was trained on."""
        return replace(config, list_model=())

    def vetoes(self, new: Candidate, live: Candidate) -> bool:
        return is_worse(new.scored, new.config, live.scored, live.config)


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


@dataclass(frozen=True)
class _Cut:
    order: Array  # lists × places
    count: Array

    def tdcg(self, lists: Lists, cost: float) -> Array:
        return lists.tdcg(self.order, cost)[np.arange(len(self.count)), self.count - 1]

    def holds(self, lists: Lists) -> Array:
        """For each list, whether a liked passage is kept."""
        return self.tdcg(Lists(lists.rows, lists.values > 0.5, lists.weights), 0) > 0


def fit(
    queries: ScoredQueries, regression: ScoredQueries, live: ReleaseConfig, clock: Clock
) -> tuple[tuple[float, ...], Gain]:
    """Its weights, or none if it may not, and what models that were trained without each question gain in TDCG."""
    lists, pools = _lists(queries)
    if len(pools) < gate.FEWEST_QUESTIONS:
        return (), Gain(questions=len(pools))
    old, folds = _live_cut(lists, live), np.array([pool.asked.fold % _FOLDS for pool in pools])
    plain = _live_cut(lists, replace(live, list_model=()))  # so that losses do not add up from night to night
    for cost in COSTS:
        clock.check()
        new = _Cut(old.order.copy(), old.count.copy())
        for held in (folds == fold for fold in set(folds.tolist()) if (folds != fold).any()):
            new.order[held], new.count[held] = genrt.read(train_weights(lists.only(~held), cost), lists.rows[held])
        gained = _gain(new.tdcg(lists, cost), old.tdcg(lists, cost), lists)
        if np.average(plain.holds(lists) * 1.0 - new.holds(lists), weights=lists.weights) <= _LOST:
            break
    else:
        return (), gained
    ranking = _gain(lists.tdcg(new.order, 0)[:, -1], lists.tdcg(old.order, 0)[:, -1], lists)
    if not gate.is_significant(gained) or ranking.mean < 0:
        return (), gained
    weights = train_weights(lists, cost).round(4)
    return (tuple(weights.tolist()) if _keeps_pinned(regression, weights, live) else ()), gained


def train_weights(lists: Lists, cost: float) -> Array:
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


def is_worse(new: ScoredQueries, config: ReleaseConfig, old: ScoredQueries, live: ReleaseConfig) -> bool:
    """Whether a new ranking orders its lists worse than the live one does with its list model."""
    if not live.list_model:
        return False
    scored = []
    for queries, own in ((new, config), (old, live)):
        lists, pools = _lists(queries)
        dcg = lists.tdcg(_live_cut(lists, own).order, 0)[:, -1].tolist() if pools else []
        scored.append({pool.asked.key: value for pool, value in zip(pools, dcg, strict=True)})
    return gain(scored[0], scored[1], old.weights).mean < 0


def _lists(queries: ScoredQueries) -> tuple[Lists, list[Candidates]]:
    """A passage counts as its document was judged, and one that nobody judged as unwanted."""
    rows, values, weights, pools = [], [], [], []
    for pool, scores in zip(queries.pools, queries.scores, strict=True):
        choices = pool.asked.judged or [choice for choice in pool.asked.choices if choice.kind == "cut"]
        best = np.argsort(-scores, kind="stable")[: genrt.LISTED]
        if not (choices and len(best)):
            continue
        said = np.zeros((len(choices), genrt.LISTED))
        for own, choice in zip(said, choices, strict=True):
            judged = sorted(zip(*pool.marks(choice.values), strict=True), key=lambda mark: mark[1])
            by_document = {pool.documents[row]: value for row, value in judged}
            own[: len(best)] = [
                choice.values.get(pool.passages[row], by_document.get(pool.documents[row], 0)) for row in best
            ]
        rows.append(
            genrt.features(
                scores[best].tolist(), [pool.raw[row] for row in best], [pool.documents[row] for row in best]
            )
        )
        values.append(np.average(said, 0, [choice.weight for choice in choices]))
        weights.append(min(1, sum(choice.weight for choice in choices)))
        pools.append(pool)
    return Lists(np.array(rows), np.array(values), np.array(weights)), pools


def _live_cut(lists: Lists, live: ReleaseConfig) -> _Cut:
    if live.list_model:
        return _Cut(*genrt.read(np.array(live.list_model), lists.rows))
    counts = [sum(live.cut_off.kept(genrt.scores_in(rows))) for rows in lists.rows]
    return _Cut(np.tile(np.arange(genrt.LISTED), (len(counts), 1)), np.array(counts))


def _keeps_pinned(regression: ScoredQueries, weights: Array, live: ReleaseConfig) -> bool:
    """Whether each pinned question's passage is still read if it was, and no lower in the list."""
    lists, pools = _lists(regression)
    if not pools:
        return True
    return bool(
        (_Cut(*genrt.read(weights, lists.rows)).tdcg(lists, 0) >= _live_cut(lists, live).tdcg(lists, 0) - 1e-9).all()
    )


def _gain(new: Array, old: Array, lists: Lists) -> Gain:
    return gain(*({str(at): value for at, value in enumerate(values.tolist())} for values in (new, old, lists.weights)))
