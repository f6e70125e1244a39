"""One job's search for a better release: the cheap parts first, then each model that there is time for.

The cheap parts are cross-fitted, so every question tests them. A torch model is trained once, without the held-out
third of the questions, and is tested on that third.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from feedback.releases import serving
from feedback.schemas.release_config import PARTS, Options, Part, ReleaseConfig
from feedback.schemas.training_report import Attempt, Gain, PartStatus, Report
from feedback.training import budget, dataset, gate, tuning
from feedback.training.measures import gain
from feedback.training.offline_eval import Candidate, Evaluator
from feedback.training.trainers import cutoff, genrt, nudge, ranker
from feedback.training.trainers.nudge import Shifts
from search.inference.remote_encoder import is_remote
from search.messages import Problem

log = logging.getLogger(__name__)

_WORTH_KEEPING = 0.05  # the chance at which a model joins the candidate; the gate then judges the whole
_OVERHEAD = 45  # seconds to load torch and to export
_FEWEST_SECONDS = 20
_LIST_SECONDS = 60  # for the list model, beyond the job's time if the other models have taken it all
_SECONDS_A_QUESTION, _SECONDS_A_PASSAGE = 0.35, 0.04  # to test a model, and to embed with it


@dataclass(frozen=True)
class Outcome:
    report: Report
    recipe: ReleaseConfig | None = None  # if it passed the gate
    shifts: Shifts | None = None


class ReleaseSelection:
    def __init__(self, bench: Evaluator, live: ReleaseConfig, base: str, upto: int, options: Options) -> None:
        """`base` is the stock encoder: each model is tuned from its stock weights, never from last night's."""
        self.bench, self.base, self.upto, self.options = bench, base, upto, options
        self.parts = set(options.parts or PARTS)
        self.attempts: list[Attempt] = []
        self.everything, resources = bench.first_pass(dataset.training_queries(bench.index, upto), live)
        fair = [pool for pool in self.everything if pool.asked.is_new_to(live.tuned_upto)]
        shifts = None
        if live.nudge and fair and (release := serving.live(bench.index)):  # made again, to be blind to each question
            shifts = nudge.fit(self.everything, live.nudged_upto)
            shifts = shifts.only(set(release.nudges.values_list("passage", flat=True)))
        self.best = self.live = Candidate(live, ranker.from_config(live, bench.proof), fair, shifts, resources)

    def hold(self, history: Sequence[Report]) -> Outcome:
        judged = len(self.live.side.judged)
        cuts = sum(any(choice.kind == "cut" for choice in pool.asked.choices) for pool in self.live.pools)
        if max(judged, cuts) < gate.FEWEST_QUESTIONS:
            return Outcome(Report("too_little", len(self.everything), more_needed=gate.FEWEST_QUESTIONS - judged))
        ladder = self.candidates(history)
        winner, report = self.live, Report("no_gain")
        for candidate in reversed(ladder):  # one with a new model has fewer questions to prove itself on
            keys = {pool.asked.key for pool in candidate.pools}
            report = gate.judge(self.bench.entrant(candidate, keys), self.bench.entrant(self.live, keys))
            if report.verdict == "better":
                winner = candidate
                break
        recipe = self._with_list_model(winner, self._with_cut_off(winner))
        live = self.live.recipe
        if winner is not self.live and live.list_model and genrt.is_worse(winner.side, recipe, self.live.side, live):
            winner, recipe, report = self.live, live, replace(report, verdict="no_gain")
        if recipe != self.live.recipe and winner is self.live:
            report = Report("better", held_back=report.verdict, broken_guards=report.broken_guards)
        if report.verdict == "better":
            self.best = replace(winner, recipe=recipe)
        attempts = [self._settled(each, recipe, report) for each in self.attempts]
        attempts.sort(key=lambda each: PARTS.index(each.part))
        report = replace(report, questions=len(self.everything), attempts=tuple(attempts))
        return Outcome(report, recipe if report.verdict == "better" else None, winner.shifts)

    def candidates(self, history: Sequence[Report]) -> list[Candidate]:
        """Each has all that the one before it has, and more."""
        ladder = [cheap] if (cheap := self._cheap()) else []
        for part in (each for each in budget.in_order(history) if each in self.parts):
            started, best = self.bench.clock.spent, ladder[-1] if ladder else self.live
            if reason := self._why_not(part, best.recipe, history):
                self.attempts.append(Attempt(part, reason))
                continue
            fate: PartStatus
            found = None
            try:
                tuned = self.with_model(part, best)
                found = self._gain(tuned, best)
                fate = "used" if gate.is_real(found, _WORTH_KEEPING) else "no_gain"
                ladder += [tuned] * (fate == "used")
            except budget.OutOfTime:
                fate = "no_time"
            except Problem as problem:
                log.warning("The %s was not trained. %s", part, problem)
                fate = "failed"
            self.attempts.append(Attempt(part, fate, found, round(self.bench.clock.spent - started)))
        return ladder

    def with_model(self, part: Part, best: Candidate) -> Candidate:
        bench, recipe = self.bench, best.recipe
        training = [pool for pool in self.everything if pool.asked.fold not in dataset.HELD_OUT]
        name = tuning.tune(
            part,
            bench.index.reranker if part == "cross_encoder" else self.base,
            [pool.asked for pool in training],
            {pool.asked.key: pool.scores for pool in training},
            bench.stock,
            max(_FEWEST_SECONDS, self._spare(part)),
            lambda share: bench.progress(part, share),
            self.options.berm,
        )
        recipe = replace(recipe, tuned_upto=self.upto, **{part: name})  # type: ignore[arg-type]
        recipe = replace(recipe, query_encoder="") if part == "encoder" else recipe
        resources = bench.resources(recipe)
        pools = bench.pools([pool.asked for pool in best.pools if pool.asked.is_new_to(self.upto)], resources)
        pools, everything = (
            [replace(pool, vector=bench.vector(pool.asked.text, recipe)) for pool in each]
            for each in (pools, self.everything)
        )
        shifts = nudge.fit(everything, recipe.nudged_upto) if recipe.nudge else None
        return self._refitted(Candidate(recipe, best.fitted, pools, shifts, resources))

    def _cheap(self) -> Candidate | None:
        if not (self.parts & {"ranker", "nudge"} and len(self.live.side.judged) >= gate.FEWEST_QUESTIONS):
            return None
        self.bench.progress("ranker", 0)
        start, started = self.live, self.bench.clock.spent
        if "nudge" in self.parts:
            shifts = nudge.fit(self.everything, self.upto)
            start = replace(start, recipe=replace(start.recipe, nudged_upto=self.upto), shifts=shifts)
        cheap = self._refitted(start)
        found, seconds = self._gain(cheap, self.live), round(self.bench.clock.spent - started)
        self.attempts += [Attempt(part, "used", found, seconds) for part in ("ranker", "nudge") if part in self.parts]
        return cheap

    def _refitted(self, candidate: Candidate) -> Candidate:
        parts = self.parts & {"ranker", "nudge"} - (set() if candidate.shifts else {"nudge"})
        if not (parts and candidate.side.judged):
            return candidate
        fitted = ranker.fit(candidate.pools, candidate.sheets, candidate.fitted, parts)
        return replace(candidate, recipe=ranker.with_weights(candidate.recipe, fitted), fitted=fitted)

    def _with_cut_off(self, winner: Candidate) -> ReleaseConfig:
        if "cut_off" not in self.parts:
            return winner.recipe
        rule, found = cutoff.fit(winner.side, winner.recipe.cut_off)
        better = gate.is_real(found) and cutoff.keeps(
            self.bench.entrant(winner, set()).guarded, rule, winner.recipe.cut_off
        )
        self.attempts.append(Attempt("cut_off", "used" if better else "no_gain", found))
        return replace(winner.recipe, cut_off=rule) if better else winner.recipe

    def _with_list_model(self, winner: Candidate, recipe: ReleaseConfig) -> ReleaseConfig:
        """One that was trained on another ranking's scores does not carry over."""
        recipe = recipe if winner is self.live else replace(recipe, list_model=())
        if "list_model" not in self.parts:
            return recipe
        if not self.options.parts and len(winner.side.judged) < budget.FEWEST_QUESTIONS["list_model"]:
            self.attempts.append(Attempt("list_model", "too_little"))
            return recipe
        self.bench.progress("list_model", 0)
        started = self.bench.clock.spent
        guarded = self.bench.entrant(winner, set()).guarded
        try:
            weights, found = genrt.fit(winner.side, guarded, recipe, budget.Clock(_LIST_SECONDS))
        except budget.OutOfTime:
            self.attempts.append(Attempt("list_model", "no_time"))
            return recipe
        self.attempts.append(
            Attempt("list_model", "used" if weights else "no_gain", found, round(self.bench.clock.spent - started))
        )
        return replace(recipe, list_model=weights or recipe.list_model)

    def _why_not(self, part: Part, recipe: ReleaseConfig, history: Sequence[Report]) -> PartStatus | None:
        questions = len(self.everything)
        if part != "cross_encoder" and is_remote(self.base):
            return "served"
        if part == "query_encoder" and recipe.encoder:
            return "resting"  # the whole encoder has been tuned
        if not self.options.parts:
            if questions < budget.FEWEST_QUESTIONS[part]:
                return "too_little"
            if budget.is_resting(part, history, questions):
                return "resting"
        return "no_time" if self._spare(part) < _FEWEST_SECONDS else None

    def _spare(self, part: Part) -> float:
        """Seconds for training, with enough left over to test the model and to run the gate."""
        tested = sum(pool.asked.fold in dataset.HELD_OUT for pool in self.everything) + 150
        embedding = _SECONDS_A_PASSAGE * self.bench.index.passage_count * (part == "encoder")
        return self.bench.clock.left - _OVERHEAD - _SECONDS_A_QUESTION * tested - embedding

    def _gain(self, new: Candidate, old: Candidate) -> Gain:
        theirs = old.side.only({pool.asked.key for pool in new.pools})
        return gain(new.side.soft(), theirs.soft(), theirs.weights)

    def _settled(self, attempt: Attempt, recipe: ReleaseConfig, report: Report) -> Attempt:
        """A part was used only if it is new in the recipe that passed."""
        fields = {"ranker": ("fusion", "memory"), "nudge": ("nudge",)}.get(attempt.part, (attempt.part,))
        changed = any(getattr(recipe, name) != getattr(self.live.recipe, name) for name in fields)
        fate: PartStatus = "held_back" if (report.held_back or report.verdict).endswith("_loss") else "no_gain"
        return replace(attempt, fate=fate) if attempt.fate == "used" and not changed else attempt
