"""What agents make of users who seldom or never correct anything."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np

from agents.simulation import plot
from agents.simulation.curves import ARMS, Morning, Setup, live
from agents.simulation.material import Material
from agents.simulation.world import World
from benchmarks.study import gain

_CLICKERS = Setup({"clicker": 8}, debugged=0.1, nights=3)
_SILENT, _SILENT_SEARCHES = Setup({"silent": 3}, debugged=0, nights=1), 150


def gap(world: World, material: Material, seeds: Sequence[int], picture: Path) -> Iterator[str]:
    before = world.served(material.test)
    lived: dict[str, list[list[Morning]]] = defaultdict(list)
    for seed in seeds:
        for arm, name in ARMS.items():
            lived[arm].append(mornings := list(live(world, material, _CLICKERS, arm, seed)))
            nights = ", ".join(f"{fmean(each.scores):.3f} ({each.report.verdict})" for each in mornings)
            yield f"Seed {seed}, {name}: {nights}"
    last = {arm: np.mean([each[-1].scores for each in lived[arm]], 0).tolist() for arm in ARMS}
    least, most = fmean(last["corrections"]), fmean(last["debugged"])
    for arm, name in ARMS.items():
        recovered = (fmean(last[arm]) - least) / (most - least)
        yield f"| {name} | {fmean(last[arm]):.3f} | {gain(last[arm], last['corrections'])} | {recovered:.0%} |"
    yield f"Before any feedback: {fmean(before):.3f}. Agents over clicks: {gain(last['agents'], last['clicks'])}."
    yield f"Reviews: {dict(sum((each[-1].outcomes for each in lived['agents']), Counter()))}"
    curves = {ARMS[arm]: [[fmean(before), *(fmean(m.scores) for m in each)] for each in lived[arm]] for arm in ARMS}
    searches = [0, *(each.searches for each in lived["agents"][0])]
    picture.write_text(plot.svg(f"Simulated users on {material.name}, {len(seeds)} seeds", searches, curves))


def silent(world: World, material: Material, seeds: Sequence[int]) -> Iterator[str]:
    world.reset()
    before, fewer = world.served(material.test), replace(material, train=material.train[:_SILENT_SEARCHES])
    for seed in seeds:
        (morning,) = live(world, fewer, _SILENT, "agents", seed)
        yield f"Silent users on {material.name}, seed {seed}: {gain(morning.scores, before)}; {dict(morning.outcomes)}"
