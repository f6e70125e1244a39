"""What agents make of users who seldom or never correct anything."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path
from statistics import fmean

import numpy as np

from agents.models import Review
from agents.simulation import owner, plot
from agents.simulation.curves import ARMS, DayResult, Setup, simulate_days
from agents.simulation.material import Material
from agents.simulation.people import KINDS, SimulatedUser
from agents.simulation.world import World
from benchmarks.study import gain
from feedback.inbox import settling
from feedback.memory.validation import MemoryWeights
from feedback.models import InboxSettlement, Memory
from search.evaluation.beir import Query

_HELP_DESK = Setup({"helpdesk": 8}, debugged=0, nights=3)
_SETTLED = 30
_A_DAY = 80  # searches


def gap(world: World, material: Material, seeds: Sequence[int], picture: Path | None) -> Iterator[str]:
    """How much of full debugging's gain each arm gets, and for how much of its effort."""
    before = world.served(material.test)
    lived: dict[str, list[list[DayResult]]] = defaultdict(list)
    for seed in seeds:
        for arm, name in ARMS.items():
            lived[arm].append(mornings := list(simulate_days(world, material, _HELP_DESK, arm, seed)))
            nights = ", ".join(f"{fmean(morning.scores):.3f} ({morning.report.verdict})" for morning in mornings)
            yield f"Seed {seed}, {name}: {nights}"
    last = {arm: np.mean([days[-1].scores for days in lived[arm]], 0).tolist() for arm in ARMS}
    actions = {arm: fmean(days[-1].actions for days in lived[arm]) for arm in ARMS}
    possible = fmean(last["debugged"]) - fmean(before)
    for arm, name in ARMS.items():
        recovered = f"{(fmean(last[arm]) - fmean(before)) / possible:.0%}" if possible else ""
        effort = f"{actions[arm]:.0f} actions, {actions[arm] / actions['debugged']:.0%}"
        yield f"| {name} | {fmean(last[arm]):.3f} | {gain(last[arm], before)} | {recovered} | {effort} |"
    yield f"Before any feedback: {fmean(before):.3f}. Agents over clicks: {gain(last['agents'], last['clicks'])}."
    yield f"Reviews: {dict(sum((days[-1].outcomes for days in lived['agents']), Counter()))}"
    curves = {ARMS[arm]: [[fmean(before), *(fmean(m.scores) for m in days)] for days in lived[arm]] for arm in ARMS}
    searches = [0, *(morning.searches for morning in lived["agents"][0])]
    if picture:
        picture.write_text(plot.svg(f"Simulated users on {material.name}, {len(seeds)} seeds", searches, curves))


def inbox(world: World, material: Material, seeds: Sequence[int]) -> Iterator[str]:
    """The same complaints, of which the owner settles the inbox's first 30, or the 30 that came first."""
    for seed in seeds:
        world.reset()
        people = [SimulatedUser(world.member(agent=True), KINDS["helpdesk"], f"{seed} {at}") for at in range(8)]
        for query, person in zip(random.Random(seed).sample(material.train, len(material.train)), cycle(people)):
            person.search(query)
            world.review()
        before = world.served(material.test)
        for name, by_arrival in (("in the inbox's order", False), ("by arrival", True)):
            actions = sum(owner.settle_next(world, material.train, by_arrival) for _ in range(_SETTLED))
            gained = gain(world.served(material.test), before)
            yield f"Seed {seed}, {_SETTLED} items {name}: {gained}, {actions} actions"
            for settlement in InboxSettlement.objects.filter(item__collection=world.collection):
                settling.undo(settlement)


def silent(world: World, material: Material, seeds: Sequence[int]) -> Iterator[str]:
    """Agents alone can prove nothing, so the harder case is where others have, and agents' labels then count."""
    world.reset()
    untaught = world.served(material.test)
    for seed in seeds:
        queries = random.Random(seed).sample(material.train, min(2 * _A_DAY, len(material.train)))
        earlier, later = queries[::2], queries[1::2]
        world.reset()
        alone = _day(world, material, "silent", later[: _A_DAY // 2], seed)
        world.reset()
        taught = _day(world, material, "debugger", earlier, seed)
        shared = MemoryWeights(**Memory.objects.get(collection=world.collection).proof).holds
        after = _day(world, material, "silent", later, seed)
        outcomes = Counter(Review.objects.filter(collection=world.collection).values_list("outcome", flat=True))
        yield (
            f"Silent users on {material.name}, seed {seed}: alone {gain(alone, untaught)}; "
            f"after debuggers (memory shared: {shared}) {gain(after, taught)}; {dict(outcomes)}"
        )


def _day(world: World, material: Material, kind: str, queries: Sequence[Query], seed: int) -> list[float]:
    people = [SimulatedUser(world.member(agent=True), KINDS[kind], f"{kind} {seed} {at}") for at in range(3)]
    for query, person in zip(queries, cycle(people)):
        person.search(query)
        world.review()
    world.night()
    return world.served(material.test)
