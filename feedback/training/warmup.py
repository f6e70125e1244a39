"""Training with no feedback: the query encoder learns to find passages from questions made of their own words.

No person has judged the result, so it never goes live without the owner.
"""

from collections.abc import Sequence
from dataclasses import replace

from feedback.schemas.release_config import ReleaseConfig
from feedback.schemas.training_report import Attempt, Report
from feedback.training import gate, synthetic_queries
from feedback.training.dataset import HELD_OUT, TrainingQuery
from feedback.training.measures import gain
from feedback.training.offline_eval import Evaluator
from feedback.training.selection import Outcome
from feedback.training.trainers import models
from search.core.question import Filters
from search.pipeline.resources import Resources

_QUESTIONS = 1_500
_DEPTH = 20


def warm_up(evaluator: Evaluator, live: ReleaseConfig, base: str) -> Outcome:
    """It is tested on meaning alone, since such a question's words always find its passage."""
    queries = synthetic_queries.questions(evaluator.base_resources.corpus, _QUESTIONS)
    held_out, training = [q for q in queries if q.fold in HELD_OUT], [q for q in queries if q.fold not in HELD_OUT]
    if len(held_out) < gate.FEWEST_QUESTIONS:
        return Outcome(Report("too_little", len(queries), attempts=(Attempt("query_encoder", "too_little"),)))
    scores = {}
    for at, question in enumerate(training):
        evaluator.progress("reading", at / len(training))
        scores[question.key] = _nearest(evaluator.base_resources, question) | dict.fromkeys(
            question.choices[0].values, 1.0
        )
    seconds = max(10, evaluator.clock.left / 2)
    name = models.tune(
        "query_encoder",
        base,
        training,
        scores,
        evaluator.base_resources,
        seconds,
        lambda share: evaluator.progress("query_encoder", share),
    )
    config = replace(live, query_encoder=name)
    evaluator.progress("testing", 0)
    ours, theirs = (_reciprocal_ranks(evaluator.resources(compared), held_out) for compared in (config, live))
    gained = gain(ours, theirs, dict.fromkeys(ours, 1.0))
    passed = gate.is_significant(gained)
    attempt = Attempt("query_encoder", "used" if passed else "no_gain", None, round(evaluator.clock.spent))
    report = Report("warmed_up" if passed else "no_gain", len(queries), gained, attempts=(attempt,))
    return Outcome(report, config if passed else None)


def _nearest(resources: Resources, question: TrainingQuery) -> dict[int, float]:
    return resources.corpus.nearest(resources.vector(question.text), Filters(), _DEPTH)


def _reciprocal_ranks(resources: Resources, asked: Sequence[TrainingQuery]) -> dict[str, float]:
    ranks = {}
    for question in asked:
        cosines, (own,) = _nearest(resources, question), question.choices[0].values
        ranks[question.key] = 1 / sum(cosine >= cosines[own] for cosine in cosines.values()) if own in cosines else 0.0
    return ranks
