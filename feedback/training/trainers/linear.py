"""The linear ranker and NUDGE as a trainer. They are fitted together, since the nudge's weight is the ranker's."""

from dataclasses import replace

from django.utils.translation import gettext_lazy as _

from feedback.training import gate
from feedback.training.trainers import nudge, ranker
from feedback.training.trainers.candidate import Candidate
from feedback.training.trainers.protocol import Part, Result, Stage, Trainer, TrainingContext


class LinearTrainer(Trainer):
    stage = Stage.WEIGHTS
    parts = (
        Part("ranker", _("How the signals are weighed"), ("fusion", "memory")),
        Part("nudge", _("Which passages suit which questions"), ("nudge",)),
    )

    def is_due(self, context: TrainingContext) -> bool:
        return super().is_due(context) and len(context.live.scored.judged) >= gate.FEWEST_QUESTIONS

    def train(self, context: TrainingContext, best: Candidate) -> Result:
        context.evaluator.progress("ranker", 0)
        start = best
        if context.allows("nudge"):
            shifts = nudge.fit(context.pools, context.upto)
            start = replace(best.with_config(nudged_upto=context.upto), shifts=shifts)
        trained = refit(context, start)
        return Result("used", trained.gain_over(best), trained)


def refit(context: TrainingContext, candidate: Candidate) -> Candidate:
    """Fit those of the weights that the job may train."""
    names = ("ranker", "nudge") if candidate.shifts else ("ranker",)
    parts = {name for name in names if context.allows(name)}
    if not (parts and candidate.scored.judged):
        return candidate
    fitted = ranker.fit(candidate.pools, candidate.features, candidate.fitted, parts)
    return replace(candidate, config=ranker.with_weights(candidate.config, fitted), fitted=fitted)
