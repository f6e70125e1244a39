"""Fit how far fixes carry to similar questions, with a simulated owner who corrects some of the training questions."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from benchmarks.defaults.datasets import DataSet, Example
from benchmarks.defaults.fitting import Choice, fit
from benchmarks.defaults.ranking import Fitted
from feedback.fixes import carrying
from feedback.fixes.carrying import Exemplar
from feedback.fixes.exemplars import bearing_on
from search.core.evidence import Evidence
from search.core.question import Question
from search.core.record import Record
from search.pipeline.registry import Methods
from search.pipeline.resources import Resources

_OWNERS, _CORRECTIONS = 6, 30  # simulated for each data set, and what each makes
_CORRECTED, _RATED = 0.7, 0.5  # of the wrong answers, and of the right ones
_TAUGHT = 0.6  # of the questions, at most. The rest are asked afterwards
_ASKED = 600  # questions for each owner, at most
_POOL = 10
_OF_DISTINCT_NEEDS = 0.1  # the weight of a data set in which few questions share a passage


class Asked(NamedTuple):
    example: Example
    ranked: Sequence[Evidence]


def fit_carry(data_sets: Sequence[DataSet]) -> Fitted:
    """Data sets whose questions all differ in need teach it when not to carry."""
    choices: list[Choice] = []
    for data in data_sets:
        resources = data.resources()
        asked = [Asked(example, ranking_of(resources, example)) for example in data.standalone]
        own = [choice for seed in range(_OWNERS) for choice in _choices(resources, asked, random.Random(seed))]
        has_rewordings = len({example.sources for example in data.standalone}) < len(asked) / 2 and not any(
            example.phrases for example in data.standalone
        )
        share = (1 if has_rewordings else _OF_DISTINCT_NEEDS) / len(own)
        choices += (choice._replace(weight=share) for choice in own)
    lifting = {name for choice in choices for option in choice.options for name in option} - {"score"}
    weights = fit(choices, penalty=0.0001, lift=lifting)
    score = weights.pop("score")
    return {"carry": {name: round(weight / score, 3) for name, weight in weights.items()}}


def ranking_of(resources: Resources, example: Example) -> Sequence[Evidence]:
    pipeline, question = Methods(chain="off").pipeline(resources), Question(example.text, limit=40)
    *_, record = pipeline.evidence(question, Record(plan=pipeline.plain_planner.plan(question)), None)
    return record.evidence or ()


def _choices(resources: Resources, asked: Sequence[Asked], chance: random.Random) -> Iterator[Choice]:
    exemplars: list[Exemplar] = []
    for at, (example, ranked) in enumerate(chance.sample(asked, min(len(asked), _ASKED))):
        right = [item.passage for item in ranked if example.is_answered_by(item.passage, item.passage.text)]
        if at > _TAUGHT * len(asked) or sum(one.corrected for one in exemplars) == _CORRECTIONS:
            yield _choice(resources, example, ranked, exemplars)
        elif right and chance.random() < (_CORRECTED if (wrong := right[0] != ranked[0].passage) else _RATED):
            exemplars.append(Exemplar(example.text, resources.vector(example.text), right[0], wrong))


def _choice(
    resources: Resources, example: Example, ranked: Sequence[Evidence], exemplars: Sequence[Exemplar]
) -> Choice:
    near = bearing_on(resources, example.text, exemplars)
    rows = carrying.features(resources, example.text, near) if near else {}
    scores = {item.passage.id: item.score for item in ranked}
    pool = dict.fromkeys((*(item.passage for item in ranked[:_POOL]), *(one.passage for one in near)))
    lowest = min(scores.values(), default=0)
    options = [{"score": scores.get(passage.id, lowest), **rows.get(passage.id, {})} for passage in pool]
    return Choice(options, [example.is_answered_by(passage, passage.text) for passage in pool], 1)
