"""Measure the agents with simulated users, on data sets in the BEIR layout.

    python -m benchmarks.shadow FOLDER... [--study {gap,inbox,silent,tastes}]... [--plot FILE]

`silent` runs on every folder, and the other studies on the first.
"""

import argparse
import os
from dataclasses import replace
from pathlib import Path

import django

STUDIES = ("gap", "inbox", "silent", "tastes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--study", action="append", choices=STUDIES, help="repeatable (default: all)")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--searches", type=int, default=1_000, help="training questions, at most")
    parser.add_argument("--plot", type=Path, help="where the study `gap` draws its learning curves, as SVG")
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "whetstone.settings"
    django.setup()
    from agents.simulation.material import from_beir
    from agents.simulation.world import scratch_world
    from benchmarks import passive, tastes
    from whetstone.runtime.preparation import backing_services

    seeds, studies = range(1, options.seeds + 1), options.study or STUDIES
    with backing_services(migrate=True):
        for at, folder in enumerate(options.folders):
            material = from_beir(folder, 300)
            material = replace(material, train=material.train[: options.searches])
            with scratch_world(material) as world:
                lines = {
                    "gap": () if at else passive.gap(world, material, seeds, options.plot),
                    "inbox": () if at else passive.inbox(world, material, seeds),
                    "silent": passive.silent(world, material, seeds),
                    "tastes": () if at else tastes.study(world, material, seeds),
                }
                for line in (line for name in studies for line in lines[name]):
                    print(line, flush=True)


if __name__ == "__main__":
    main()
