"""Fit the ranker, and the two models that handle follow-ups."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from benchmarks.defaults.datasets import DataSet, Example
from benchmarks.defaults.fitting import Choice, fit, outcome
from search.core.question import Question, Turn
from search.pipeline.candidates import CandidateSearch
from search.pipeline.plan.conversation import ConversationPlanner, follow_up_plan
from search.pipeline.rank.linear import LinearRanker
from search.pipeline.registry import Methods
from search.pipeline.retrieve.retrievers import HybridRetriever
from search.pipeline.weights import WEIGHTS

Fitted = dict[str, dict[str, float]]

LOG_ODDS_PER_SCORE = 3.0  # fixes the scale of scores, on which feedback, hops and cut-offs are set
_POOL = 30
_FUSED = ("keyword", "dense")
_SUBJECT_CHANGES = 40  # of each data set
_LEXICAL = ("bias", "length", "pronoun", "connective", "shared_terms")


def fit_ranking(data_sets: Sequence[DataSet]) -> Fitted:
    """The same weights fuse the two searches, rank at `fast` and rank after the reranker, so all three count.

    Each of the first two has a temperature of its own, or it would inflate the weights of the features that it has.
    """
    choices, current = [], WEIGHTS["ranking"]
    for data in data_sets:
        for example in data.standalone:
            candidates = _search(data, Question(example.text)).for_query(example.text)[:_POOL]
            right = [example.is_answered_by(item.passage, item.passage.text) for item in candidates]
            rows = [{name: value / current[name] for name, value in item.features.items()} for item in candidates]
            choices.append(Choice(rows, right, data.weight / len(data.examples)))
    weights = fit(choices, penalty=0.002, least=0.01)
    earlier_stages = [
        choice._replace(weight=choice.weight / 2)
        for names in (_FUSED, current.keys() - {"reranker"})
        for choice in _tempered(choices, {name: weights[name] for name in names})
    ]
    return {"ranking": _as_scores(fit([*choices, *earlier_stages], penalty=0.002, least=0.01))}


def _tempered(choices: Sequence[Choice], weights: Mapping[str, float]) -> list[Choice]:
    """With only the features that have a weight, all multiplied by the factor that suits their sum best."""
    ranker = LinearRanker(weights)
    masked = [choice.only(weights) for choice in choices]
    sums = [choice._replace(options=[{"score": ranker.score(row)} for row in choice.options]) for choice in masked]
    factor = fit(sums, penalty=0)["score"]
    return [
        choice._replace(options=[{name: factor * value for name, value in row.items()} for row in choice.options])
        for choice in masked
    ]


def fit_conversation(data_sets: Sequence[DataSet]) -> Fitted:
    """On follow-ups, and on changes of subject that were mistaken for them. The blend keeps the scale of scores."""
    choices = []
    for data in data_sets:
        changes = [(example, 0.2) for example in _subject_changes(data)] if data.casual else []
        for example, weight in (*((example, 1) for example in data.follow_ups), *changes):
            question = _as_question(data, example)
            plan = follow_up_plan(example.text, question.history[-1])
            candidates = _search(data, question).for_follow_up(plan.standalone)[:_POOL]
            options = [
                {"alone": one.alone.score, "joined": one.joined.score, "last_answer": one.to_answer}
                for one in candidates
            ]
            right = [example.is_answered_by(one.alone.passage, one.alone.passage.text) for one in candidates]
            choices.append(Choice(options, right, weight))
    weights = dict.fromkeys(WEIGHTS["conversation"], 0.0) | fit(choices, penalty=0.002, least=0.0)  # which omits zeros
    total = weights["alone"] + weights["joined"]
    return {"conversation": {name: round(weight / total, 3) for name, weight in weights.items()}}


def fit_follow_up(data_sets: Sequence[DataSet]) -> Fitted:
    """Follow-ups and changes of subject weigh the same in each data set."""
    rows = []
    for data in (data for data in data_sets if data.follow_ups):
        planner = ConversationPlanner(data.resources())
        unrelated = [replace(example, history=data.follow_ups[0].history) for example in data.unrelated[::2]]
        for examples, follows in ((data.follow_ups, True), ([*_subject_changes(data), *unrelated], False)):
            instances = (planner.follows_up(_as_question(data, example)) for example in examples)
            rows += [(instance.features, follows, 1 / len(examples)) for instance in instances]
    choices = [outcome(*row) for row in rows]
    return {
        "follow_up/lexical": fit([choice.only(_LEXICAL) for choice in choices], penalty=0.005),
        "follow_up/dense": fit(choices, penalty=0.005),
    }


def _subject_changes(data: DataSet) -> Iterator[Example]:
    """Questions that open a conversation, each asked after another one at random."""
    openers = data.standalone + [Example(example.history[0].question, frozenset()) for example in data.follow_ups]
    chance = random.Random(0)
    for example in chance.sample(openers, min(_SUBJECT_CHANGES, len(openers))):
        earlier = chance.choice([other for other in openers if other.text != example.text]).text
        yield replace(example, history=(Turn(earlier, earlier, ""),))


def _as_question(data: DataSet, example: Example) -> Question:
    """With the pipeline's own answer to the last turn, where the data has none."""
    last = example.history[-1]
    if not last.answer:
        *_, record = Methods(chain="off").pipeline(data.resources()).run(Question(last.question))
        last = replace(last, answer=record.answer)
    return Question(example.text, history=(last,))


def _search(data: DataSet, question: Question) -> CandidateSearch:
    resources = data.resources()
    return CandidateSearch(resources, HybridRetriever(resources), question)


def _as_scores(log_odds: dict[str, float]) -> dict[str, float]:
    return {name: round(weight / LOG_ODDS_PER_SCORE, 3) for name, weight in log_odds.items()}
