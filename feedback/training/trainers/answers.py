"""Trainers of the choice of excerpt and of the confidence. Each learns what to add to the default weights."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from django.utils.translation import gettext_lazy as _
from scipy.special import expit

from feedback.schemas.training_report import Gain
from feedback.stats import Array, fit_pairs
from feedback.training import gate
from feedback.training.dataset import FOLDS
from feedback.training.judged_answers import JudgedAnswer
from feedback.training.measures import SLIPS, gain
from feedback.training.trainers.candidate import Candidate
from feedback.training.trainers.protocol import Part, Result, Stage, Trainer, TrainingContext

Weights = dict[str, float]

_SIGNIFICANCE = 0.05
_STRENGTH = 2.0  # of the pull towards the defaults
_FEWEST_OF_A_KIND = 8  # right answers, and wrong ones
_RIVALS = 5  # sentences


class ExcerptTrainer(Trainer):
    stage = Stage.ANSWERS
    parts = (
        Part(
            "excerpt",
            _("Which words are quoted"),
            ("answer_weights.key_sentence",),
            requirement=_("Needs answers whose words were chosen or flagged"),
        ),
    )

    def train(self, context: TrainingContext, best: Candidate) -> Result:
        answers = [one for one in context.evaluator.judged_answers if any(one.wanted) and not all(one.wanted)]
        if len(answers) < gate.FEWEST_QUESTIONS or sum(not one.wanted[0] for one in answers) < _FEWEST_OF_A_KIND:
            return Result("too_little")
        live = best.config.answer_weights
        gained = _cross_fitted_gain(answers, fit_excerpt, _reciprocal_ranks, live.key_sentence)
        if not gate.is_significant(gained, _SIGNIFICANCE):
            return Result("no_gain", gained)
        return Result("used", gained, best.with_config(answer_weights=replace(live, key_sentence=fit_excerpt(answers))))


class ConfidenceTrainer(Trainer):
    stage = Stage.ANSWERS
    parts = (
        Part(
            "confidence",
            _("When an answer is sure"),
            ("answer_weights.confidence",),
            requirement=_("Needs both thumbs-up and thumbs-down"),
        ),
    )

    def train(self, context: TrainingContext, best: Candidate) -> Result:
        answers = [one for one in context.evaluator.judged_answers if one.right is not None]
        right = sum(bool(one.right) for one in answers)
        if len(answers) < gate.FEWEST_QUESTIONS or min(right, len(answers) - right) < _FEWEST_OF_A_KIND:
            return Result("too_little")
        live = best.config.answer_weights
        gained = _cross_fitted_gain(answers, fit_confidence, _accuracies, live.confidence)
        if not gate.is_significant(gained, _SIGNIFICANCE):
            return Result("no_gain", gained)
        return Result(
            "used", gained, best.with_config(answer_weights=replace(live, confidence=fit_confidence(answers)))
        )


def fit_excerpt(answers: Sequence[JudgedAnswer]) -> Weights:
    """The likeliest wanted sentence should beat the likeliest others."""
    names = sorted({name for answer in answers for one in answer.sentences for name in one.instance.features})
    pairs, offsets, shares = list[Array](), list[float](), list[float]()
    for answer in answers:
        best = answer.sentences[answer.wanted.index(True)]
        rivals = [one for one, wanted in zip(answer.sentences, answer.wanted, strict=True) if not wanted][:_RIVALS]
        pairs += (_row(best.instance.features, names) - _row(one.instance.features, names) for one in rivals)
        offsets += (best.log_odds - one.log_odds for one in rivals)
        shares += [answer.weight] * len(rivals)
    start = np.zeros(len(names))
    added = fit_pairs(np.array(pairs), np.array(shares), start, _STRENGTH, SLIPS, offsets=np.array(offsets))
    return _rounded(names, added)


def fit_confidence(answers: Sequence[JudgedAnswer]) -> Weights:
    """People judge wrong answers more often than right ones, so how sure it is on average stays as it was."""
    names = sorted({name for answer in answers for name in answer.confidence.features} - {"bias"})
    rows = np.array([_row(answer.confidence.features, names) for answer in answers])
    added = _logistic(answers, rows - rows.mean(0), np.array([answer.confidence.log_odds for answer in answers]))[1:]
    return _rounded([*names, "bias"], np.r_[added, -rows.mean(0) @ added])


def _logistic(answers: Sequence[JudgedAnswer], rows: Array, log_odds: Array) -> Array:
    """An intercept that is free, and then the weights of the rows' columns."""
    signs, shares = np.array([1 if answer.right else -1 for answer in answers]), [answer.weight for answer in answers]
    columns, strength = np.c_[np.ones(len(rows)), rows], np.r_[0.01, np.full(rows.shape[1], _STRENGTH)]
    start = np.zeros(len(strength))
    return fit_pairs(signs[:, None] * columns, np.array(shares), start, strength, SLIPS, offsets=signs * log_odds)


def _cross_fitted_gain(
    answers: Sequence[JudgedAnswer],
    fit: Callable[[Sequence[JudgedAnswer]], Weights],
    measure: Callable[[Sequence[JudgedAnswer], Sequence[Weights]], list[float]],
    live: Weights,
) -> Gain:
    without = [fit([answer for answer in answers if answer.fold != fold]) for fold in range(FOLDS)]
    ours, theirs = measure(answers, [without[one.fold] for one in answers]), measure(answers, [live] * len(answers))
    keys = [answer.key for answer in answers]
    return gain(*(dict(zip(keys, values, strict=True)) for values in (ours, theirs, [one.weight for one in answers])))


def _reciprocal_ranks(answers: Sequence[JudgedAnswer], added: Sequence[Weights]) -> list[float]:
    ranks = []
    for answer, learned in zip(answers, added, strict=True):
        rescored = (replace(one, instance=one.instance._replace(learned=learned)) for one in answer.sentences)
        scores = np.array([one.log_odds for one in rescored])
        ranks.append(1 / (1 + int((scores > scores[np.array(answer.wanted)].max()).sum())))
    return ranks


def _accuracies(answers: Sequence[JudgedAnswer], added: Sequence[Weights]) -> list[float]:
    """One less the Brier score, with the intercept that suits these answers."""
    instances = (answer.confidence._replace(learned=learned) for answer, learned in zip(answers, added, strict=True))
    log_odds = np.array([instance.log_odds for instance in instances])
    (intercept,) = _logistic(answers, np.empty((len(answers), 0)), log_odds)
    return list(1 - (expit(log_odds + intercept) - np.array([answer.right for answer in answers])) ** 2)


def _row(features: Mapping[str, float], names: Sequence[str]) -> Array:
    return np.array([features.get(name, 0) for name in names], float)


def _rounded(names: Sequence[str], weights: Array) -> Weights:
    return {name: weight for name, weight in zip(names, weights.round(3).tolist(), strict=True) if weight}
