from argparse import ArgumentParser, ArgumentTypeError
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from django.core.management import BaseCommand
from rich.progress import Progress

from agents.models import Review
from agents.simulation import curves, material, plot
from agents.simulation.curves import ARMS, DayResult, Setup
from agents.simulation.material import Material
from agents.simulation.people import KINDS
from agents.simulation.world import World, scratch_world
from feedback.training import describe
from search.management.terminal import collection_named, stderr
from search.messages import Problem

_DEMO = {"users": {"debugger": 1, "clicker": 2}, "searches": 90, "sample": 30, "nights": 3, "arm": ["agents"]}
_FULL = {"users": {"clicker": 8, "silent": 2}, "searches": 1_000, "sample": 300, "nights": 3, "arm": list(ARMS)}


def _whole(most: int, text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= most):
        raise ArgumentTypeError(f"give a whole number from 1 to {most}")
    return int(text)


def _share(text: str) -> float:
    try:
        if 0 <= (share := float(text)) <= 1:
            return share
    except ValueError:
        pass
    raise ArgumentTypeError("give a number from 0 to 1")


def _population(text: str) -> dict[str, int]:
    pairs = [pair.partition("=") for pair in text.lower().replace(" ", "").split(",")]
    if not all(kind in KINDS for kind, _, _ in pairs):
        raise ArgumentTypeError(f"give KIND=COUNT,... with these kinds: {', '.join(KINDS)}")
    return {kind: _whole(100, count or "1") for kind, _, count in pairs}


class Command(BaseCommand):
    help = (
        "See what feedback would bring, with simulated users. They work in a scratch collection, which is then "
        "deleted. With no data set or collection, this is a short demo on the manual, with smaller defaults."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        add, what = parser.add_argument, parser.add_mutually_exclusive_group()
        kinds = ", ".join(KINDS)
        what.add_argument("folder", nargs="?", type=Path, help="a data set in the BEIR layout, with a training split")
        what.add_argument("--collection", metavar="SLUG", help="copy its documents, and make up questions about them")
        add("--users", type=_population, metavar="KIND=COUNT,...", help=f"{kinds} (default: clicker=8,silent=2)")
        add("--debugged", type=_share, default=0.1, metavar="SHARE", help="of clickers' searches (default: 0.1)")
        add("--tastes", action="store_true", help="give each user a hidden taste in publishers and dates")
        add("--searches", type=partial(_whole, 1_000), metavar="N", help="in all, at most (default: 1000)")
        add("--sample", type=partial(_whole, 1_000), metavar="N", help="test questions, at most (default: 300)")
        add(
            "--nights",
            type=partial(_whole, 30),
            metavar="N",
            help="trainings, each after a day of searches (default: 3)",
        )
        add("--seeds", type=partial(_whole, 10), default=1, metavar="N", help="how often to repeat it all (default: 1)")
        add("--arm", action="append", choices=ARMS, help="which feedback counts; repeatable (default: each in turn)")
        add("--plot", type=Path, default=Path("simulation.svg"), metavar="FILE", help="default: simulation.svg")
        add("--keep", action="store_true", help="keep the documents indexed, for the next simulation")

    def handle(self, **given: Any) -> None:
        usual = _FULL if given["folder"] or given["collection"] else _DEMO
        options: dict[str, Any] = given | {name: value for name, value in usual.items() if given[name] is None}
        if options["plot"].is_dir() or not options["plot"].parent.is_dir():
            raise Problem("The plot cannot be written to %(path)s. Name a file in a folder.", path=str(options["plot"]))
        dataset = _material(options)
        setup = Setup(
            options["users"], options["debugged"], min(options["nights"], len(dataset.train)), options["tastes"]
        )
        who = ", ".join(f"{count} {kind}" for kind, count in setup.population.items())
        self.stdout.write(f"Simulated users ({who}) make {len(dataset.train)} searches in {dataset.name}.")
        with scratch_world(dataset, options["keep"]) as world:
            before = fmean(world.served(dataset.test))
            self.stdout.write(f"Before any feedback, nDCG@10 on {len(dataset.test)} other questions is {before:.3f}.")
            lived = {
                ARMS[arm]: [self._simulate(world, dataset, setup, arm, seed) for seed in range(1, options["seeds"] + 1)]
                for arm in dict.fromkeys(options["arm"])
            }
        searches = [0, *(day.searches for day in next(iter(lived.values()))[0])]
        scores = {name: [[before, *(fmean(m.scores) for m in days)] for days in lived[name]] for name in lived}
        self.stdout.write(f"\n{'nDCG@10 before any feedback':<32}{before:.3f}")
        for name, seeds in scores.items():
            actions = fmean(days[-1].actions for days in lived[name])
            self.stdout.write(f"{name:<32}{fmean(curve[-1] for curve in seeds):.3f}, for {actions:.0f} actions")
        try:
            options["plot"].write_text(plot.svg(f"Simulated users on {dataset.name}", searches, scores))
        except OSError as error:
            raise Problem("The plot cannot be written: %(why)s.", why=error.strerror or "") from None
        self.stdout.write(f"\nThe learning curves are in {options['plot']}. All of this was simulated.")

    def _simulate(self, world: World, dataset: Material, setup: Setup, arm: str, seed: int) -> list[DayResult]:
        self.stdout.write(f"\n{ARMS[arm]} (seed {seed})")
        days = []
        with Progress(console=stderr, transient=True, disable=not stderr.is_terminal) as bar:
            step = partial(bar.advance, bar.add_task("Searching", total=len(dataset.train)))
            for night, day in enumerate(curves.simulate_days(world, dataset, setup, arm, seed, step), 1):
                days.append(day)
                done, said = day.outcomes, f"  Day {night}: {day.searches} searches so far."
                said += f" People corrected {day.corrected}, and took {day.actions} actions in all."
                if arm == "agents":
                    agents = done[Review.Outcome.LABELLED]
                    said += f" Agents gave feedback on {agents}"
                    said += f" and abstained on {done.total() - day.corrected - agents}."
                verdict = describe.verdict(day.report)[0]
                print(f"{said}\n  Night {night}: {verdict} nDCG@10 is {fmean(day.scores):.3f}.", flush=True)
        return days


def _material(options: dict[str, Any]) -> Material:
    asked, tested = options["searches"], options["sample"]
    if options["folder"]:
        whole = material.from_beir(options["folder"], tested)
        return replace(whole, train=whole.train[:asked])
    if options["collection"]:
        return material.from_collection(collection_named(options["collection"]), asked, tested)
    return material.from_manual(asked, tested)
