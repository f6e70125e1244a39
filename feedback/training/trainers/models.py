"""Fine-tuning of the encoders and the cross-encoder, on all but a held-out third of the questions, which tests them."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from django.utils.translation import gettext_lazy as _

from feedback.schemas.release_config import ReleaseConfig
from feedback.schemas.training_report import PartStatus
from feedback.training import budget, gate, tuning
from feedback.training.dataset import HELD_OUT, TrainingQuery
from feedback.training.trainers import nudge
from feedback.training.trainers.candidate import Candidate
from feedback.training.trainers.linear import refit
from feedback.training.trainers.nudge import credence
from feedback.training.trainers.protocol import Part, Result, Stage, Trainer, TrainingContext
from search.core.query_terms import QueryTerms
from search.inference import store
from search.inference.remote_encoder import is_remote
from search.messages import Problem, gettext_noop
from search.pipeline.resources import Resources

log = logging.getLogger(__name__)

QUERY_ENCODER = Part("query_encoder", _("The model that reads questions"), ("query_encoder",), 100)
CROSS_ENCODER = Part("cross_encoder", _("The model that reads passages closely"), ("cross_encoder",), 200)
ENCODER = Part("encoder", _("The model that indexes the documents"), ("encoder",), 1_000)

_WORTH_KEEPING = 0.05  # the p-value at which a model joins the candidate; the gate then judges the whole
_OVERHEAD = 45  # seconds to load torch and to export
_FEWEST_SECONDS = 20
_SECONDS_A_QUESTION, _SECONDS_A_PASSAGE = 0.35, 0.04  # to test a model, and to embed with it
_NEGATIVES = 3
_CREDIBLE = 0.1  # of a click on the first passage, or more

Scores = Mapping[str, Mapping[int, float]]  # by question, then by passage


class ModelTrainer(Trainer):
    stage = Stage.MODELS

    def __init__(self, part: Part) -> None:
        self.part, self.parts = part, (part,)

    def train(self, context: TrainingContext, best: Candidate) -> Result:
        if reason := self._reason_to_skip(context, best.config):
            return Result(reason)
        try:
            tuned = self.fine_tune(context, best)
        except Problem as problem:
            log.warning("The %s was not trained. %s", self.part.name, problem)
            return Result("failed")
        gain = tuned.gain_over(best)
        return Result("used", gain, tuned) if gate.is_significant(gain, _WORTH_KEEPING) else Result("no_gain", gain)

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
        config = replace(best.config, tuned_upto=context.upto, **{self.part.name: name})  # type: ignore[arg-type]
        if self.part is ENCODER:
            config = replace(config, query_encoder="")
        resources = evaluator.resources(config)
        unseen = evaluator.pools([pool.asked for pool in best.pools if pool.asked.is_new_to(context.upto)], resources)
        unseen, everything = (evaluator.with_vectors(pools, config) for pools in (unseen, context.pools))
        shifts = nudge.fit(everything, config.nudged_upto) if config.nudge else None
        return refit(context, Candidate(config, best.fitted, unseen, shifts, resources))

    def _reason_to_skip(self, context: TrainingContext, config: ReleaseConfig) -> PartStatus | None:
        if self.part is not CROSS_ENCODER and is_remote(context.base_encoder):
            return "served"
        if self.part is QUERY_ENCODER and config.encoder:
            return "resting"  # the whole encoder has been tuned
        if not context.options.parts:
            if len(context.pools) < self.part.fewest_questions:
                return "too_little"
            if budget.is_resting(self.part.name, context.history, len(context.pools)):
                return "resting"
        return "no_time" if self._spare_seconds(context) < _FEWEST_SECONDS else None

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
    rivals = resources.corpus.sample(tuning.RIVALS) if part == "query_encoder" else []
    vectors = resources.corpus.vectors(list({*ids, *rivals}))
    passages = {passage.id: passage for passage in resources.corpus.passages(ids) if passage.id in vectors}
    rows, tasks = {pk: row for row, pk in enumerate(vectors)}, []
    for question, group, weight in examples:
        if not passages.keys() >= set(group):
            continue
        texts = [passages[pk].indexed for pk in group]
        tasks.append({"question": question, "texts": texts, "row": rows[group[0]], "weight": weight})
        if part == "encoder" and berm:
            best, wording = passages[group[0]], QueryTerms(resources.corpus, question)
            spans = [(len(texts[0]) - len(best.text) + np.array([p.start, p.end])).tolist() for p in best.parts]
            essential = np.argmax([wording.coverage(texts[0][start:end]) for start, end in spans])
            tasks[-1] |= {"sentences": spans, "essential": int(essential)}
    if not tasks:
        raise Problem(gettext_noop("No example is left to train on."))
    job = {"part": part, "model": model, "name": name, "seconds": seconds, "examples": tasks}
    with tuning.run_child(job, report, vectors) as folder:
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
            weights = credence(choice, own).items()
            credible = ((pk, weight) for pk, weight in weights if weight >= _CREDIBLE * choice.weight)
            examples += [(question.text, [pk, *hard], weight) for pk, weight in credible if hard]
    return examples
