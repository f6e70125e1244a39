"""The query encoder as a trainer. The passages keep their vectors, so any collection fits and no index is rebuilt.

It is cross-fitted: each of three models leaves out a third of the questions, and is tested on those. The one that is
released is the mean of their weights.
"""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np
from django.utils.translation import gettext_lazy as _

from feedback.schemas.training_report import PartStatus
from feedback.training import approvals, budget, gate, synthetic_queries, tuning
from feedback.training.replay import Candidates
from feedback.training.trainers.candidate import Candidate
from feedback.training.trainers.linear import refit
from feedback.training.trainers.nudge import credible
from feedback.training.trainers.protocol import Part, Result, Stage, Trainer, TrainingContext
from search.core.corpus import Corpus
from search.core.vectors import Floats
from search.inference import anchors, store
from search.inference.encoder import Encoder
from search.inference.remote_encoder import is_remote
from search.messages import Problem, gettext_noop

log = logging.getLogger(__name__)

QUERY_ENCODER = Part("query_encoder", _("The model that reads questions"), ("query_encoder",), 40)

_MODELS = 3
_OVERHEAD = 75  # seconds to load torch, to export, and for the gate and the trainers that follow
_FEWEST_SECONDS = 20
_REHEARSED = 0.25  # texts of the documents, for each example


class Example(NamedTuple):
    question: str
    passage: int
    weight: float
    held_out_by: int = -1  # the model that must not learn from it
    graded: bool = False  # and so not an exemplar, which lifts its passage


class Tuned(NamedTuple):
    name: str  # of the stored mean
    vectors: list[dict[str, Floats]]  # by model, of the texts that were asked for


@dataclass(frozen=True)
class _Precomputed:
    """One of the models, as an `Encoder` that knows only those texts. For any other it is the stock one."""

    name: str
    vectors: Mapping[str, Floats]
    stock: Encoder

    def queries(self, texts: Sequence[str]) -> Floats:
        return np.array(
            [self.vectors[text] if text in self.vectors else self.stock.queries([text])[0] for text in texts]
        )

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stock, name)


class QueryEncoderTrainer(Trainer):
    stage = Stage.MODELS
    parts = (QUERY_ENCODER,)

    def train(self, context: TrainingContext, best: Candidate) -> Result:
        if reason := self._reason_to_skip(context, best):
            return Result(reason)
        try:
            tuned = self.fine_tune(context, best)
        except Problem as problem:
            log.warning("The query encoder was not trained. %s", problem)
            return Result("failed")
        gain = tuned.gain_over(best)
        return Result("used", gain, tuned) if gate.is_worth_the_risk(gain) else Result("no_gain", gain)

    def fine_tune(self, context: TrainingContext, best: Candidate) -> Candidate:
        evaluator, collection = context.evaluator, context.evaluator.index.collection
        assert collection
        # The reranker in use may have been trained on some questions, which then cannot test anything.
        tested = [pool.asked for pool in (best.pools if best.config.cross_encoder else context.pools)]
        quiet = approvals.quiet_runs(collection).values_list("question", flat=True)
        tuned = tune(
            context.base_encoder,
            evaluator.base_resources.corpus,
            _examples(context.pools),
            max(_FEWEST_SECONDS, _spare_seconds(context)),
            partial(evaluator.progress, QUERY_ENCODER.name),
            unlabelled=sorted(set(quiet).difference(pool.asked.text for pool in context.pools)),
            to_embed=sorted({*(query.text for query in tested), *(one.exemplar.question for one in evaluator.fixes)}),
            models=_MODELS,
        )
        config = replace(context.as_tuned(best.config), query_encoder=tuned.name, cross_fitted=True)
        resources, pools = evaluator.resources(config), []
        for at, vectors in enumerate(tuned.vectors):
            encoder = cast(Encoder, _Precomputed(f"{tuned.name}/{at}", vectors, evaluator.base_resources.encoder()))
            unseen = [query for query in tested if query.fold % _MODELS == at]
            pools += evaluator.pools(unseen, replace(resources, encoder=_giving(encoder)))
        return refit(context, Candidate(config, best.fitted, pools, best.shifts, resources))

    def _reason_to_skip(self, context: TrainingContext, best: Candidate) -> PartStatus | None:
        if is_remote(context.base_encoder):
            return "served"
        if best.config.encoder:
            return "resting"  # the whole encoder has been tuned
        if not context.options.parts:
            if len(context.pools) < QUERY_ENCODER.fewest_questions:
                return "too_little"
            if budget.is_resting(QUERY_ENCODER.name, context.history, len(context.pools)):
                return "resting"
            if not gate.predicts_labels(best.scored):
                return "resting"  # nothing that is learned from these grades could pass
        return "no_time" if _spare_seconds(context) < _FEWEST_SECONDS else None


def tune(
    model: str,
    corpus: Corpus,
    examples: Sequence[Example],
    seconds: float,
    report: Callable[[float], None],
    unlabelled: Sequence[str] = (),
    to_embed: Sequence[str] = (),
    models: int = 1,
) -> Tuned:
    """Training stops after `seconds`, and keeps what it has. Raises Problem."""
    vectors = corpus.vectors(sorted({*(example.passage for example in examples), *corpus.sample(tuning.RIVALS)}))
    rows, name = {pk: row for row, pk in enumerate(vectors)}, tuning.new_name()
    tasks = [example._asdict() | {"row": rows[example.passage]} for example in examples if example.passage in rows]
    if not tasks:
        raise Problem(gettext_noop("No example is left to train on."))
    made_up = synthetic_queries.questions(
        corpus, round(_REHEARSED * len(tasks)), skipped=synthetic_queries.FOR_THE_GATE
    )
    rehearsed = [query.text for query in made_up]
    job = {"part": QUERY_ENCODER.name, "model": model, "name": name, "seconds": seconds, "examples": tasks}
    job |= {"unlabelled": unlabelled, "to_embed": to_embed, "models": models}
    job["rehearsed"] = [*rehearsed, *(anchor.question for anchor in anchors.ENGLISH)]
    with tuning.run_child(job, report, vectors) as folder:
        store.keep(name, folder / "exported")
        return Tuned(name, [dict(zip(to_embed, own, strict=True)) for own in np.load(folder / "embedded.npy")])


def _examples(pools: Sequence[Candidates]) -> list[Example]:
    examples: list[Example] = []
    for pool in pools:
        query, weights = pool.asked, dict[int, float]()
        for choice in query.preferences:
            # The search's scores tell slips among many grades. One chosen passage is no slip, however low it ranks.
            liked = [pk for pk in choice.named if choice.values[pk] > 0.5 and pk in pool.passages]
            own = dict.fromkeys(liked, choice.weight) if query.outcome else credible(choice, pool.scores)
            weights |= {pk: min(1.0, weights.get(pk, 0) + weight) for pk, weight in own.items()}
        examples += (
            Example(query.text, pk, weight, query.fold % _MODELS, graded=not query.outcome)
            for pk, weight in weights.items()
        )
    return examples


def _spare_seconds(context: TrainingContext) -> float:
    """For training, with enough left over to ask all the questions again."""
    return context.evaluator.clock.left - _OVERHEAD - context.evaluator.first_pass_seconds


def _giving(encoder: Encoder) -> Callable[[], Encoder]:
    return lambda: encoder
