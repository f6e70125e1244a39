"""The second half of a job, for a collection whose level lets the retriever or the generator learn from answers."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from feedback.releases import serving
from feedback.schemas.release_config import COUPLED, Adapter, Options, Part, ReleaseConfig
from feedback.schemas.training_report import Attempt, PartStatus, Verdict
from feedback.training import budget, gate
from feedback.training.dataset import HELD_OUT
from feedback.training.generator import answers, evaluation
from feedback.training.generator.answers import Answered
from feedback.training.generator.datasets import GeneratorDatasets, Trained
from feedback.training.offline_eval import Candidate, Evaluator
from feedback.training.selection import Outcome
from feedback.training.trainers import genrt
from search.connectors.web import results as web
from search.inference.remote_encoder import is_remote
from search.messages import Message, Problem
from search.models.restrictions import hidden_from
from search.pipeline.registry import Methods
from search.runs import assembly

log = logging.getLogger(__name__)

_LEARNING = 0.7  # of a part's time; the rest is for its exam


def parts_for(methods: Methods, options: Options) -> list[Part]:
    """Joint training is the generator's part, and moves the query encoder too."""
    if options.parts:
        return [part for part in COUPLED if part in options.parts]
    both: list[Part] = ["generator"] if methods.tuning == "joint" else [*COUPLED]
    return both if methods.level == "both" else list(COUPLED[: methods.level == "retriever"])


class GeneratorTraining:
    def __init__(self, bench: Evaluator, best: Candidate, base: str, upto: int) -> None:
        """`best` is the live release, or whatever has just beaten it. No restricted document is read."""
        collection = bench.index.collection
        assert collection
        self.bench, self.best, self.base, self.upto = bench, best, base, upto
        self.methods, hidden = (
            Methods.named(collection.methods),
            hidden_from(None, collection.pk) | web.private(collection),
        )
        self.stock = replace(assembly.resources(bench.index, hidden), reranker=bench.stock.reranker, server=None)
        self.generator, self.answers = assembly.generator(collection), answers.of(collection, upto, hidden)
        self.hidden, self.live = hidden, serving.live(bench.index)
        self.held_back: Verdict = ""
        self.problem: Message | None = None
        self.needs_approval = False
        self.tried = best.recipe  # the latest candidate, whatever its fate

    def hold(self, so_far: Outcome, parts: Sequence[Part], seconds: float) -> Outcome:
        before, attempts = self.best.recipe, []
        for part in parts:
            started = self.bench.clock.spent
            attempt = self._attempt(part, seconds / len(parts))
            attempts.append(replace(attempt, seconds=round(self.bench.clock.spent - started)))
        report = replace(so_far.report, attempts=(*so_far.report.attempts, *attempts), problem=self.problem)
        if self.best.recipe != before:
            if report.verdict != "better":  # so nothing of that ranking ships
                report = replace(
                    report, verdict="better", held_back=report.verdict, gain=None, more_needed=None, won=(), lost=()
                )
            return Outcome(replace(report, needs_approval=self.needs_approval), self.best.recipe, self.best.shifts)
        if not so_far.recipe and report.verdict in ("too_little", "no_gain") and any(each.gain for each in attempts):
            report = replace(
                report, verdict=self.held_back or "no_gain", more_needed=report.more_needed if report.gain else None
            )
        return replace(so_far, report=report)

    def school(self, recipe: ReleaseConfig) -> GeneratorDatasets:
        generator = serving.adapted(self.generator, recipe, self.hidden)
        resources = replace(serving.with_models(self.stock, recipe), ranker=recipe.ranker(), cut_off=recipe.cut_off)
        return GeneratorDatasets(self.methods, generator, resources, self.base)

    def _attempt(self, part: Part, seconds: float) -> Attempt:
        training, tested = self._split(part)
        if fate := self._why_not(part, training, tested):
            return Attempt(part, fate)
        old, clock = self.school(self.best.recipe), budget.Clock(seconds)
        learn, examine = (
            (old.adapt, evaluation.of_answers) if part == "generator" else (old.teach, evaluation.of_evidence)
        )
        try:
            made = learn(training, _LEARNING * seconds, partial(self.bench.progress, part))
            self.tried = recipe = self._with(made)
            new = self.school(recipe)
            new = new if made.query_encoder else replace(new, resources=old.resources)
            left = max(clock.left, (1 - _LEARNING) * seconds)
            result = examine(new, old, tested, left, partial(self.bench.progress, "testing"))
        except Problem as problem:
            log.warning("The %s was not trained. %s", part, problem)
            self.problem = problem.message
            return Attempt(part, "failed")
        if result.gain.questions < gate.FEWEST_QUESTIONS:
            return Attempt(part, "no_time")
        if not result.passed:
            return Attempt(part, "no_gain", result.gain)
        if made.query_encoder and (harm := self._harm(recipe)):
            self.held_back = harm
            return Attempt(part, "held_back", result.gain)
        self.best, self.needs_approval = replace(self.best, recipe=recipe), self.needs_approval or result.needs_approval
        return Attempt(part, "used", result.gain)

    def _split(self, part: Part) -> tuple[list[Answered], list[Answered]]:
        """INFO-RAG learns from no answer, so all can test it, unless its rival has learned from them."""
        method, recipe = self.methods.tuning if part == "generator" else "", self.best.recipe
        if method == "info_rag" and not (recipe.adapter or recipe.taught_encoder):
            return [], self.answers
        training = [each for each in self.answers if not each.is_held_out and (each.bad or method != "dpo")]
        return training, [each for each in self.answers if each.is_held_out]

    def _why_not(self, part: Part, training: Sequence[Answered], tested: Sequence[Answered]) -> PartStatus | None:
        moves_encoder = part == "taught_encoder" or self.methods.tuning == "joint"
        if moves_encoder and is_remote(self.base):
            return "served"
        is_new = self.best.recipe.query_encoder != (self.live.recipe.query_encoder if self.live else "")
        if moves_encoder and (self.best.recipe.encoder or is_new):
            return "resting"  # the whole encoder has been tuned, or labels have just made a better query encoder
        proving = sum(each.is_correction or part == "taught_encoder" for each in tested)
        can_learn = training or (part == "generator" and self.methods.tuning == "info_rag")
        return None if can_learn and proving >= gate.FEWEST_QUESTIONS else "too_little"

    def _with(self, made: Trained) -> ReleaseConfig:
        recipe = self.best.recipe
        if name := made.query_encoder:  # a list model knows only the scores that it was trained on
            recipe = replace(recipe, query_encoder=name, taught_encoder=name, tuned_upto=self.upto, list_model=())
        if made.adapter:
            adapter = Adapter(made.adapter, self.generator.model, tuple(sorted(made.documents)))
            recipe = replace(recipe, adapter=adapter)
        return recipe

    def _harm(self, recipe: ReleaseConfig) -> Verdict:
        """A new query encoder changes every ranking, so it also faces the checks that any other does."""
        bench, best, resources = self.bench, self.best, self.bench.resources(recipe)
        asked = [pool.asked for pool in best.pools if pool.asked.fold in HELD_OUT]
        new, keys = (
            Candidate(recipe, best.fitted, bench.pools(asked, resources), best.shifts, resources),
            {each.key for each in asked},
        )
        if best.recipe.list_model and genrt.is_worse(new.side, recipe, best.side.only(keys), best.recipe):
            return "list_loss"
        return gate.harm(bench.entrant(new, keys), bench.entrant(best, keys))
