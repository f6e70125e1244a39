"""Model selection: each trainer in turn adds its part to the best candidate, and the gate picks what is released."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from feedback.releases import serving
from feedback.schemas.release_config import Options, ReleaseConfig
from feedback.schemas.training_report import Attempt, Report
from feedback.training import approvals, budget, dataset, gate, levels, registry
from feedback.training.offline_eval import Evaluator
from feedback.training.trainers import nudge, ranker
from feedback.training.trainers.candidate import Candidate
from feedback.training.trainers.nudge import Shifts
from feedback.training.trainers.protocol import Result, Stage, TrainingContext

_NOT_TRIED = ("too_little", "resting", "served")


@dataclass(frozen=True)
class Outcome:
    report: Report
    config: ReleaseConfig | None = None  # if it is to be released
    shifts: Shifts | None = None


def load_context(
    evaluator: Evaluator,
    config: ReleaseConfig,
    base_encoder: str,
    upto: int,
    options: Options,
    history: Sequence[Report] = (),
) -> TrainingContext:
    """Replay the log's questions through the live release, which has that `config`."""
    collection = evaluator.index.collection
    assert collection
    asked = approvals.with_fixes(dataset.training_queries(evaluator.index, upto), evaluator.fixes)
    pools = evaluator.first_pass(approvals.balanced(collection, evaluator.base_resources.corpus, asked, config))
    resources, unseen = evaluator.resources(config), [pool for pool in pools if pool.asked.is_new_to(config)]
    if config.query_encoder or config.cross_encoder:
        unseen = evaluator.pools([pool.asked for pool in unseen], resources)
    shifts = None
    if config.nudge and unseen and (release := serving.live(evaluator.index)):
        shifts = nudge.fit(pools, config.nudged_upto)  # made again, to be blind to each question
        shifts = shifts.only(set(release.nudges.values_list("passage", flat=True)))
    live = Candidate(config, ranker.from_config(config, evaluator.proof), unseen, shifts, resources)
    return TrainingContext(evaluator, base_encoder, upto, options, history, pools, live)


class ReleaseSelection:
    def __init__(self, context: TrainingContext) -> None:
        self.context, self.live = context, context.live
        self.attempts: list[Attempt] = []
        self.results: list[Result] = []

    def select_release(self) -> Outcome:
        ranked, report = self._select_ranking()
        self._settle_attempts(ranked, report)
        best, report = self._learn_from_answers(ranked, report)
        attempts = sorted(self.attempts, key=lambda attempt: list(registry.PARTS).index(attempt.part))
        measured = levels.measure(self.context, ranked if report.verdict == "better" else None)
        report = replace(report, questions=len(self.context.pools), attempts=tuple(attempts), levels=measured)
        return Outcome(report, best.config if report.verdict == "better" else None, best.shifts)

    def _train(self, start: Candidate, *stages: Stage) -> list[Candidate]:
        """`start`, and then each candidate that improved on the one before it."""
        context, candidates = self.context, [start]
        for stage in stages:
            trainers = [trainer for trainer in registry.TRAINERS if trainer.stage is stage and trainer.is_due(context)]
            for trainer in trainers:
                started = context.evaluator.clock.spent
                try:
                    result = trainer.train(context, candidates[-1])
                except budget.OutOfTime:
                    result = Result("no_time")
                seconds = 0 if result.status in _NOT_TRIED else round(context.evaluator.clock.spent - started)
                names = [part.name for part in trainer.parts if context.allows(part.name)]
                self.attempts += [Attempt(name, result.status, result.gain, seconds) for name in names]
                self.results.append(result)
                if result.candidate:
                    candidates.append(result.candidate)
        return candidates

    def _select_ranking(self) -> tuple[Candidate, Report]:
        live, judged = self.live, len(self.live.scored.judged)
        cuts = sum(any(choice.kind == "cut" for choice in pool.asked.choices) for pool in live.pools)
        if max(judged, cuts) < gate.FEWEST_QUESTIONS:
            return live, Report("too_little", more_needed=gate.FEWEST_QUESTIONS - judged)
        winner, report = self._run_gate(self._train(live, Stage.WEIGHTS, Stage.MODELS)[1:])
        if winner is live:
            best = self._train(live, Stage.LIST)[-1]
            if best.config != live.config:
                report = Report("better", held_back=report.verdict, broken_guards=report.broken_guards)
            return best, report
        for trainer in registry.TRAINERS:
            winner = replace(winner, config=trainer.carry_over(winner.config))
        best = self._train(winner, Stage.LIST)[-1]
        if any(trainer.vetoes(best, live) for trainer in registry.TRAINERS):
            return live, replace(report, verdict="no_gain")
        return best, report

    def _run_gate(self, candidates: Sequence[Candidate]) -> tuple[Candidate, Report]:
        """The fullest one that passes. One with a new model has fewer questions to prove itself on."""
        evaluator, report = self.context.evaluator, Report("no_gain")
        for candidate in reversed(candidates):
            report = candidate.judged_against(self.live, evaluator)
            if report.verdict == "better":
                return candidate, report
        return self.live, report

    def _settle_attempts(self, best: Candidate, report: Report) -> None:
        """A part was used only if it is new in the candidate that passed."""
        was_harmful = (report.held_back or report.verdict).endswith("_loss")
        for at, attempt in enumerate(self.attempts):
            if attempt.fate == "used" and not registry.PARTS[attempt.part].differs(best.config, self.live.config):
                self.attempts[at] = replace(attempt, fate="held_back" if was_harmful else "no_gain")

    def _learn_from_answers(self, ranked: Candidate, report: Report) -> tuple[Candidate, Report]:
        earlier = len(self.results)
        best = self._train(ranked, Stage.ANSWERS)[-1]
        results = self.results[earlier:][::-1]
        report = replace(report, problem=next((result.problem for result in results if result.problem), None))
        if best is not ranked:
            if report.verdict != "better":  # so nothing of that ranking ships
                report = replace(
                    report, verdict="better", held_back=report.verdict, gain=None, more_needed=None, won=(), lost=()
                )
            return best, replace(report, needs_approval=any(result.needs_approval for result in results))
        if report.verdict in ("too_little", "no_gain") and any(result.gain for result in results):
            held_back = next((result.held_back for result in results if result.held_back), None)
            more_needed = report.more_needed if report.gain else None
            report = replace(report, verdict=held_back or "no_gain", more_needed=more_needed)
        return best, report
