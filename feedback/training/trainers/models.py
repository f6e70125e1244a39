"""Fine-tuning of the whole encoder and, on request, the cross-encoder. A held-out third of the questions tests them."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from django.utils.translation import gettext_lazy as _

from feedback.schemas.training_report import PartStatus
from feedback.training import budget, gate, tuning
from feedback.training.dataset import HELD_OUT, TrainingQuery
from feedback.training.trainers import nudge
from feedback.training.trainers.candidate import Candidate
from feedback.training.trainers.linear import refit
from feedback.training.trainers.nudge import credible
from feedback.training.trainers.protocol import Part, Result, Stage, Trainer, TrainingContext
from search.core.query_terms import QueryTerms
from search.inference import store
from search.inference.remote_encoder import is_remote
from search.messages import Problem, gettext_noop
from search.pipeline.resources import Resources

log = logging.getLogger(__name__)

CROSS_ENCODER = Part("cross_encoder", _("The model that reads passages closely"), ("cross_encoder",))
ENCODER = Part("encoder", _("The model that indexes the documents"), ("encoder",), 100)

_OVERHEAD = 45  # seconds to load torch and to export
_FEWEST_SECONDS = 20
_FEWEST_UNASKED = 300  # with less, the time is better spent on the query encoder
_SECONDS_A_QUESTION, _SECONDS_A_PASSAGE = 0.35, 0.04  # to test a model, and to embed with it
_HIDDEN_GAIN = 0.005  # that an encoder is credited with, for right passages that nobody was shown
_NEGATIVES = 3

Scores = Mapping[str, Mapping[int, float]]  # by question, then by passage


class ModelTrainer(Trainer):
    stage = Stage.MODELS

    def __init__(self, part: Part) -> None:
        self.part, self.parts = part, (part,)

    def is_due(self, context: TrainingContext) -> bool:
        if self._is_asked_for(context):
            return True
        if self.part is not ENCODER or context.options.parts:
            return False
        if context.evaluator.methods.level in ("retriever", "both"):
            return False  # it would take the place of the query encoder that the local model teaches
        # Only grades count, since fixes move their passages' vectors already.
        graded = (pool.asked for pool in context.pools if pool.asked.judged and not pool.asked.outcome)
        return sum(query.first > context.live.config.tuned_upto for query in graded) >= ENCODER.fewest_questions

    def train(self, context: TrainingContext, best: Candidate) -> Result:
        if reason := self._reason_to_skip(context, best):
            return Result(reason)
        try:
            tuned = self.fine_tune(context, best)
        except Problem as problem:
            log.warning("The %s was not trained. %s", self.part.name, problem)
            return Result("failed")
        gain = tuned.gain_over(best)
        if self.part is CROSS_ENCODER:
            return Result("used", gain, tuned) if gate.is_worth_the_risk(gain) else Result("no_gain", gain)

        def passes(candidate: Candidate) -> bool:
            return candidate.judged_against(context.live, context.evaluator).verdict == "better"

        # A third of the questions seldom proves the encoder's own share, so it is judged together with the new
        # weights. That is done here, so that the query encoder still has its turn if it fails.
        tuned = replace(tuned, is_proven=passes(best))
        least = -_HIDDEN_GAIN if tuned.is_proven else gate.LEAST_GAIN
        return Result("used", gain, tuned) if gain.mean >= least and passes(tuned) else Result("no_gain", gain)

    def fine_tune(self, context: TrainingContext, best: Candidate) -> Candidate:
        evaluator = context.evaluator
        training = [pool for pool in context.pools if pool.asked.fold not in HELD_OUT]
        name = tune(
            self.part.name,
            evaluator.index.reranker if self.part is CROSS_ENCODER else context.base_encoder,
            [pool.asked for pool in training],
            {pool.asked.key: pool.scores for pool in training},
            evaluator.base_resources,
            max(_FEWEST_SECONDS, self._spare_seconds(context)),
            partial(evaluator.progress, self.part.name),
            context.options.berm,
        )
        config = replace(context.as_tuned(best.config), **{self.part.name: name})  # type: ignore[arg-type]
        if self.part is ENCODER:
            config = replace(config, query_encoder="", cross_fitted=False)
        resources = evaluator.resources(config)
        unseen = evaluator.pools([pool.asked for pool in best.pools if pool.asked.fold in HELD_OUT], resources)
        unseen, everything = (evaluator.with_vectors(pools, config) for pools in (unseen, context.pools))
        shifts = nudge.fit(everything, config.nudged_upto) if config.nudge else None
        return refit(context, Candidate(config, best.fitted, unseen, shifts, resources))

    def _is_asked_for(self, context: TrainingContext) -> bool:
        return self.part.name in context.options.parts or (self.part is ENCODER and context.options.berm)

    def _reason_to_skip(self, context: TrainingContext, best: Candidate) -> PartStatus | None:
        if self.part is ENCODER and is_remote(context.base_encoder):
            return "served"
        if self._is_asked_for(context):
            return "no_time" if self._spare_seconds(context) < _FEWEST_SECONDS else None
        if budget.is_resting(self.part.name, context.history, len(context.pools)):
            return "resting"
        if not gate.predicts_labels(best.scored):
            return "resting"  # nothing that is learned from these grades could pass
        return "no_time" if self._spare_seconds(context) < _FEWEST_UNASKED else None

    def _spare_seconds(self, context: TrainingContext) -> float:
        """For training, with enough left over to test the model and to run the gate."""
        tested = sum(pool.asked.fold in HELD_OUT for pool in context.pools) + 150
        embedded = context.evaluator.index.passage_count if self.part is ENCODER else 0
        return context.evaluator.clock.left - _OVERHEAD - _SECONDS_A_QUESTION * tested - _SECONDS_A_PASSAGE * embedded


def tune(
    part: str,
    model: str,
    asked: Sequence[TrainingQuery],
    scores: Scores,
    resources: Resources,
    seconds: float,
    report: Callable[[float], None],
    berm: bool = False,
) -> str:
    """The stored model's name. Training stops after `seconds`, and keeps what it has. Raises Problem."""
    name, examples = tuning.new_name(), _examples(asked, scores)
    ids = sorted({pk for _, group, _ in examples for pk in group})
    passages, tasks = {passage.id: passage for passage in resources.corpus.passages(ids)}, []
    for question, group, weight in examples:
        if not passages.keys() >= set(group):
            continue
        texts = [passages[pk].indexed for pk in group]
        tasks.append({"question": question, "texts": texts, "weight": weight})
        if part == "encoder" and berm:
            best, wording = passages[group[0]], QueryTerms(resources.corpus, question)
            spans = [(len(texts[0]) - len(best.text) + np.array([p.start, p.end])).tolist() for p in best.parts]
            essential = np.argmax([wording.coverage(texts[0][start:end]) for start, end in spans])
            tasks[-1] |= {"sentences": spans, "essential": int(essential)}
    if not tasks:
        raise Problem(gettext_noop("No example is left to train on."))
    job = {"part": part, "model": model, "name": name, "seconds": seconds, "examples": tasks}
    with tuning.run_child(job, report, {}) as folder:
        store.keep(name, folder / "exported")
    return name


def _examples(asked: Sequence[TrainingQuery], scores: Scores) -> list[tuple[str, list[int], float]]:
    """A question, a liked passage followed by hard negatives, and a weight. Disliked passages are the first choice."""
    examples = []
    for question in asked:
        own = scores[question.key]
        liked = {pk for choice in question.preferences for pk, value in choice.values.items() if value >= 0.5}
        for choice in question.preferences:
            hard = sorted(own.keys() - liked, key=lambda pk: (pk not in choice.values, -own[pk]))[:_NEGATIVES]
            examples += [(question.text, [pk, *hard], weight) for pk, weight in credible(choice, own).items() if hard]
    return examples
