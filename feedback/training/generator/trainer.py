"""The trainers that learn from answers, for a collection whose level lets the retriever or the generator do so."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from django.utils.translation import gettext_lazy as _

from feedback.releases import serving
from feedback.schemas.release_config import Adapter, ReleaseConfig
from feedback.schemas.training_report import PartStatus, Verdict
from feedback.training import budget, gate
from feedback.training.dataset import HELD_OUT
from feedback.training.generator import answers, evaluation
from feedback.training.generator.answers import Answered
from feedback.training.generator.datasets import GeneratorDatasets, Trained
from feedback.training.trainers import genrt
from feedback.training.trainers.candidate import Candidate
from feedback.training.trainers.protocol import Part, Result, Stage, Trainer, TrainingContext
from search.connectors.web import results as web
from search.inference.remote_encoder import is_remote
from search.messages import Problem
from search.models.restrictions import hidden_from
from search.runs import assembly

log = logging.getLogger(__name__)

TAUGHT_ENCODER = Part(
    "taught_encoder",
    _("The model that reads questions, taught by answers"),
    ("taught_encoder",),
    requirement=_("Needs about 60 accepted or rewritten answers"),
    measure=_("How well its passages bear out members' answers:"),
)
GENERATOR = Part(
    "generator",
    _("The local model that writes answers"),
    ("adapter",),
    requirement=_("Needs about 60 rewritten answers"),
    measure=_("How close its answers come to members' corrections:"),
)

_LEARNING = 0.7  # of a part's time; the rest is for its test


class GeneratorTrainer(Trainer):
    stage = Stage.ANSWERS

    def __init__(self, part: Part) -> None:
        self.part, self.parts = part, (part,)

    def is_due(self, context: TrainingContext) -> bool:
        return self.part in _due_parts(context)

    def train(self, context: TrainingContext, best: Candidate) -> Result:
        """These parts share as much time again as the job had."""
        seconds = context.evaluator.clock.seconds / len(_due_parts(context))
        return GeneratorTraining(context, best).train(self.part, seconds)


def _due_parts(context: TrainingContext) -> list[Part]:
    """Joint training is the generator's part, and moves the query encoder too."""
    if context.options.parts:
        return [part for part in (TAUGHT_ENCODER, GENERATOR) if context.allows(part.name)]
    methods = context.evaluator.methods
    if methods.level == "both":
        return [GENERATOR] if methods.tuning == "joint" else [TAUGHT_ENCODER, GENERATOR]
    return [TAUGHT_ENCODER] if methods.level == "retriever" else []


class GeneratorTraining:
    def __init__(self, context: TrainingContext, best: Candidate) -> None:
        """`best` is the live release, or whatever has just beaten it. No restricted document is read."""
        self.context, self.evaluator, self.best = context, context.evaluator, best
        index, self.methods = self.evaluator.index, self.evaluator.methods
        collection = index.collection
        assert collection
        self.hidden = hidden = hidden_from(None, collection.pk) | web.private(collection)
        self.base_resources = replace(
            assembly.resources(index, hidden), reranker=self.evaluator.base_resources.reranker, server=None
        )
        self.generator = assembly.generator(collection)
        self.answers = answers.load_answers(collection, context.upto, hidden)
        self.tried = best.config  # the candidate, whether or not it is used

    def datasets(self, config: ReleaseConfig) -> GeneratorDatasets:
        generator = serving.adapted(self.generator, config, self.hidden)
        resources = replace(
            serving.with_models(self.base_resources, config), ranker=config.ranker(), cut_off=config.cut_off
        )
        return GeneratorDatasets(self.methods, generator, resources, self.context.base_encoder)

    def train(self, part: Part, seconds: float) -> Result:
        training, tested = self._split(part)
        if reason := self._reason_to_skip(part, training, tested):
            return Result(reason)
        old, clock = self.datasets(self.best.config), budget.Clock(seconds)
        learn, examine = (
            (old.adapt, evaluation.compare_answers) if part is GENERATOR else (old.teach, evaluation.compare_evidence)
        )
        try:
            made = learn(training, _LEARNING * seconds, partial(self.evaluator.progress, part.name))
            self.tried = config = self._config_with(made)
            new = self.datasets(config)
            new = new if made.query_encoder else replace(new, resources=old.resources)
            left = max(clock.left, (1 - _LEARNING) * seconds)
            result = examine(new, old, tested, left, partial(self.evaluator.progress, "testing"))
        except Problem as problem:
            log.warning("The %s was not trained. %s", part.name, problem)
            return Result("failed", problem=problem.message)
        if result.gain.questions < gate.FEWEST_QUESTIONS:
            return Result("no_time")
        if not result.passed:
            return Result("no_gain", result.gain)
        if made.query_encoder and (harm := self._harm(config)):
            return Result("held_back", result.gain, held_back=harm)
        return Result("used", result.gain, replace(self.best, config=config), needs_approval=result.needs_approval)

    def _split(self, part: Part) -> tuple[list[Answered], list[Answered]]:
        """INFO-RAG learns from no answer, so all can test it, unless its rival has learned from them."""
        method, config = self.methods.tuning if part is GENERATOR else "", self.best.config
        if method == "info_rag" and not (config.adapter or config.taught_encoder):
            return [], self.answers
        training = [answer for answer in self.answers if not answer.is_held_out and (answer.bad or method != "dpo")]
        return training, [answer for answer in self.answers if answer.is_held_out]

    def _reason_to_skip(
        self, part: Part, training: Sequence[Answered], tested: Sequence[Answered]
    ) -> PartStatus | None:
        moves_encoder = part is TAUGHT_ENCODER or self.methods.tuning == "joint"
        if moves_encoder and is_remote(self.context.base_encoder):
            return "served"
        is_new = self.best.config.query_encoder != self.context.live.config.query_encoder
        if moves_encoder and (self.best.config.encoder or self.best.config.cross_fitted or is_new):
            return "resting"  # the whole encoder has been tuned, or labels have made a better query encoder
        proving = sum(answer.is_correction or part is TAUGHT_ENCODER for answer in tested)
        can_learn = training or (part is GENERATOR and self.methods.tuning == "info_rag")
        return None if can_learn and proving >= gate.FEWEST_QUESTIONS else "too_little"

    def _config_with(self, made: Trained) -> ReleaseConfig:
        config = self.best.config
        if name := made.query_encoder:  # a list model knows only the scores that it was trained on
            config = replace(
                config, query_encoder=name, taught_encoder=name, tuned_upto=self.context.upto, list_model=()
            )
        if made.adapter:
            adapter = Adapter(made.adapter, self.generator.model, tuple(sorted(made.documents)))
            config = replace(config, adapter=adapter)
        return config

    def _harm(self, config: ReleaseConfig) -> Verdict:
        """A new query encoder changes every ranking, so it also faces the checks that any other does."""
        evaluator, best, resources = self.evaluator, self.best, self.evaluator.resources(config)
        asked = [pool.asked for pool in best.pools if pool.asked.fold in HELD_OUT]
        new = Candidate(config, best.fitted, evaluator.pools(asked, resources), best.shifts, resources)
        keys = new.query_keys
        if genrt.is_worse(new.scored, config, best.scored.only(keys), best.config):
            return "list_loss"
        return gate.harm(new.eval_sets(evaluator, keys), best.eval_sets(evaluator, keys))
