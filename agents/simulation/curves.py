"""Learning curves: the same searches by the same users, in arms that count more and more as feedback."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from agents.models import Review
from agents.simulation import owner
from agents.simulation.material import Material
from agents.simulation.people import KINDS, ClickModel, Preference, SimulatedUser
from agents.simulation.world import World
from feedback.schemas.training_report import Report

ARMS = {
    "corrections": "Corrections alone",
    "clicks": "Corrections and clicks",
    "agents": "Corrections, clicks and agents",
    "debugged": "Every search debugged",
}


@dataclass(frozen=True)
class Setup:
    population: Mapping[str, int]  # how many of each kind
    debugged: float  # the share of their searches that clickers debug
    nights: int
    tastes: bool = False


@dataclass(frozen=True)
class DayResult:
    searches: int  # so far
    corrected: int  # of those
    actions: int  # grades, thumbs, answers to agents and clicks in the inbox
    scores: list[float]  # nDCG@10 of each test question
    report: Report  # the night's
    outcomes: Counter[str]  # of all reviews so far


def simulate_days(
    world: World, material: Material, setup: Setup, arm: str, seed: int, progress: Callable[[], None] = lambda: None
) -> Iterator[DayResult]:
    """The training questions are spread over the days. Each day ends with a training."""
    world.reset()
    rng = random.Random(seed)
    people = list(_people(world, setup, arm, rng))
    searches = [(rng.choice(people), query) for query in rng.sample(material.train, len(material.train))]
    owners_actions = 0
    for night in range(setup.nights):
        start, end = (len(searches) * at // setup.nights for at in (night, night + 1))
        for person, query in searches[start:end]:
            if (
                arm == "agents" or person.kind.clicks or person.kind.complains or person.debugs(query)
            ):  # any other search leaves no trace
                run = person.search(query)
                world.review()  # these users heed no suggestion, so only the last review matters
                person.answer_agent(query, run)
            progress()
        while arm == "agents" and (taken := owner.settle_next(world, material.train)):  # every complaint of the day
            owners_actions += taken
        report = world.night().report
        outcomes = Counter(Review.objects.filter(collection=world.collection).values_list("outcome", flat=True))
        yield DayResult(
            end,
            sum(person.debugs(query) for person, query in searches[:end]),
            owners_actions + sum(len(person.client.actions) for person in people),
            world.served(material.test),
            report,
            outcomes,
        )


def _people(world: World, setup: Setup, arm: str, rng: random.Random) -> Iterator[SimulatedUser]:
    for name, count in setup.population.items():
        for _ in range(count):
            taste, seed = Preference.sample(rng), str(rng.random())
            kind = replace(KINDS[name], debugs=setup.debugged) if name == "clicker" else KINDS[name]
            yield SimulatedUser(
                world.member(agent=arm == "agents"), _in_arm(kind, arm), seed, taste if setup.tastes else None
            )


def _in_arm(kind: ClickModel, arm: str) -> ClickModel:
    if arm == "debugged":
        return replace(kind, debugs=1, clicks=False)
    return replace(kind, clicks=False) if arm == "corrections" else kind
