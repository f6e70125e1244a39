"""Whether each agent learns its own user's hidden taste, follows a change of it, and is right when it acts alone.

Predictions are tested on lists for test questions, which are ranked for nobody, and on which nothing is logged.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.stats import mannwhitneyu

from agents import actions
from agents.models import OBSERVATION, Agent, Proposal, Review
from agents.profile import learning, local_judge, observations
from agents.schemas import Weight
from agents.simulation.actions import best_by_source
from agents.simulation.material import Material
from agents.simulation.people import KINDS, LOOKED_AT, Preference, SimulatedUser
from agents.simulation.world import World
from agents.suggestions import Advice
from feedback.models import Event, Signal
from search.core import edits as v
from search.evaluation.beir import Query
from search.models import Run

_PEOPLE, _PROBES = 4, 60
_LEARNING, _CHANGED, _AT_EASE = 20, 20, 80  # searches of each person; the last are debugged one time in five
_TESTED_EVERY = 10
_COLUMNS = ("Own, before any click", "Shared, before any click", "Own, after the clicks", "Shared, after the clicks")


def study(world: World, material: Material, seeds: Sequence[int]) -> Iterator[str]:
    aucs = defaultdict[str, list[list[float]]](list)
    applied: list[bool] = []
    stated: list[tuple[float, bool]] = []
    for seed in seeds:
        world.reset()
        chance = random.Random(seed)
        queries, reader = iter(chance.sample(material.train, len(material.train))), replace(world.member(), learn=False)
        probes = [(query, reader.ask(query.text)) for query in material.test[:_PROBES]]
        people = [
            SimulatedUser(
                world.member(agent=True, may_apply=True), KINDS["debugger"], f"{seed} {at}", Preference.sample(chance)
            )
            for at in range(_PEOPLE)
        ]
        for turn in range(_LEARNING + _CHANGED + _AT_EASE + 1):
            changes = turn == _LEARNING
            if turn % _TESTED_EVERY == 0 and 0 < turn <= _LEARNING + _CHANGED:
                aucs[f"After {turn} searches"] += _test(world, people, probes)
            for person in people if changes else ():
                person.taste = person.taste and person.taste.reversed()
            if changes:
                aucs["Just after the change"] += _test(world, people, probes)
            for person in people if turn < _LEARNING + _CHANGED + _AT_EASE else ():
                if turn == _LEARNING + _CHANGED:
                    person.kind = replace(person.kind, debugs=0.2)
                applied += _search(world, person, next(queries), stated)
    yield f"| AUC | {' | '.join(_COLUMNS)} |"
    for when, values in aucs.items():
        yield f"| {when} | {' | '.join(f'{mean:.3f}' for mean in np.mean(values, 0))} |"
    yield f"Of {len(applied)} edits that were applied automatically, the user agreed with {sum(applied)}."
    for low, high in ((0.6, 0.75), (0.75, 0.9), (0.9, 1.01)):
        if some := [pair for pair in stated if low <= pair[0] < high]:
            yield "Stated confidence {:.2f}, agreement {:.2f}".format(*np.mean(some, 0)) + f", {len(some)} proposals"


def _search(world: World, person: SimulatedUser, query: Query, stated: list[tuple[float, bool]]) -> list[bool]:
    """Whether they agree with each edit that their agent then made by itself. They undo those that they do not.

    In a search that they do not debug, they accept or dismiss the suggestion under the answer.
    """
    run = person.search(query, lambda: world.review(over=False))
    world.review()
    passages = {item.passage.id: item.passage for item in run.record.evidence or ()}

    def agrees(edit: v.Edit) -> bool:
        return isinstance(edit, v.Label) and person.likes(query, passages[edit.passage]) == bool(edit.grade)

    proposals = Proposal.objects.filter(review__run=run, stage="evidence")
    stated += ((proposal.confidence, agrees(proposal.edits[0])) for proposal in proposals)
    advice, made = Advice(person.client.user, run), proposals.exclude(applied=[]).first()
    if not made:
        if not person.debugs(query) and (best := advice.best) and not best.proposal.asks:
            if all(map(agrees, best.edits)):
                person.client.edit(run, *best.edits)
            else:
                actions.dismiss(person.client.user, best.proposal.pk)
        return []
    if not all(agreed := [agrees(edit) for edit in made.edits]) and advice.done:
        person.client.edit(advice.done.version, *advice.done.undo)
    return agreed


def _test(world: World, people: Sequence[SimulatedUser], probes: Sequence[tuple[Query, Run]]) -> Iterator[list[float]]:
    """For each person, the AUCs of `_COLUMNS`. The shared agent is the same model, fitted to everyone's searches."""
    baseline = learning.baselines({world.collection.pk})[world.collection.pk]
    reviews = Review.objects.filter(collection=world.collection, sheet_data__isnull=False)
    pooled = local_judge.fit_user_weights(
        [
            local_judge.WeightedObservation(r.pk, OBSERVATION.validate_python(r.sheet_data), 1, baseline)
            for r in reviews
        ],
        {},
    )

    def auc(person: SimulatedUser, weights: Mapping[str, Weight], topics: set[str], browsed: bool) -> float:
        chances = defaultdict(list)
        for query, run in probes:
            shown = {passage.id: passage for passage in list(best_by_source(run).values())[:LOOKED_AT]}
            read = person.reads(query, list(shown.values()))
            events = [Event(kind=Signal.DWELL, data={"passage": pk, "seconds": read[pk]}) for pk in read]
            if person.copies(query, run):
                events.append(Event(kind=Signal.COPY))
            for verdict in local_judge.predict(
                observations.observe_run(run, events if browsed else [], topics), baseline, weights
            ):
                if passage := shown.get(verdict.row.passage):
                    chances[person.likes(query, passage)].append(verdict.chance)
        return float(mannwhitneyu(chances[True], chances[False]).statistic / len(chances[True]) / len(chances[False]))

    for person in people:
        own = Agent.for_user(person.client.user.pk).profile
        yield [
            auc(person, weights, own.topics, browsed) for browsed in (False, True) for weights in (own.weights, pooled)
        ]
