"""Training with no feedback: the query encoder learns to find passages from questions that are made up for them.

No person has judged the result, so it never goes live without the owner.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from feedback.schemas.release_config import ReleaseConfig
from feedback.schemas.training_report import Attempt, Report
from feedback.training import gate, synthetic_queries, written_queries
from feedback.training.budget import Clock
from feedback.training.dataset import HELD_OUT, TrainingQuery
from feedback.training.measures import gain
from feedback.training.offline_eval import Evaluator
from feedback.training.selection import Outcome
from feedback.training.trainers import query_encoder
from search.core.question import Filters
from search.pipeline.resources import Resources

_QUESTIONS = 1_500
_DEPTH = 20


def warm_up(evaluator: Evaluator, live: ReleaseConfig, base: str) -> Outcome:
    """It is tested on meaning alone, since a question that is cut from a passage would always find it by its words."""
    queries = made_up(evaluator)
    held_out = [query for query in queries if query.fold in HELD_OUT]
    if len(held_out) < gate.FEWEST_QUESTIONS:
        return Outcome(Report("too_little", len(queries), attempts=(Attempt("query_encoder", "too_little"),)))
    config = replace(live, query_encoder=train(evaluator, base, queries))
    evaluator.progress("testing", 0)
    ours, theirs = (_reciprocal_ranks(evaluator.resources(compared), held_out) for compared in (config, live))
    gained = gain(ours, theirs, dict.fromkeys(ours, 1.0))
    passed = gate.is_significant(gained)
    attempt = Attempt("query_encoder", "used" if passed else "no_gain", None, round(evaluator.clock.spent))
    report = Report("warmed_up" if passed else "no_gain", len(queries), gained, attempts=(attempt,))
    return Outcome(report, config if passed else None)


def made_up(evaluator: Evaluator) -> list[TrainingQuery]:
    """By the language model, if it may read the collection. Otherwise they are stretches of the text."""
    resources = evaluator.base_resources
    if not (resources.server and evaluator.methods.answerer == "auto"):
        return synthetic_queries.questions(resources.corpus, _QUESTIONS)
    clock, report = Clock(evaluator.clock.left / 2), partial(evaluator.progress, "reading")
    return written_queries.questions(resources.server, resources.corpus, _QUESTIONS, clock, report)


def train(evaluator: Evaluator, base: str, queries: Sequence[TrainingQuery]) -> str:
    """The stored model's name. It has not seen the held-out questions."""
    corpus = evaluator.base_resources.corpus
    training = (query for query in queries if query.fold not in HELD_OUT)
    examples = [
        query_encoder.Example(query.text, pk, 1.0, graded=True) for query in training for pk in query.choices[0].values
    ]
    report, seconds = partial(evaluator.progress, "query_encoder"), max(10, evaluator.clock.left / 2)
    return query_encoder.tune(base, corpus, examples, seconds, report).name


def _reciprocal_ranks(resources: Resources, asked: Sequence[TrainingQuery]) -> dict[str, float]:
    ranks = {}
    for question in asked:
        cosines = resources.corpus.nearest(resources.vector(question.text), Filters(), _DEPTH)
        (own,) = question.choices[0].values
        ranks[question.key] = 1 / sum(cosine >= cosines[own] for cosine in cosines.values()) if own in cosines else 0.0
    return ranks
