"""The Feedback Store with simulated users and no language model.

python -m benchmarks.store MULTI_HOP... [--only STUDY...] [--sample N] [--templates N] [--judges N] [--keep]

In each data set, a simulated author enters a plan for each training question, and saves it with the proposed slots.
The studies of ranking and speed use the first. Everything is rolled back at the end.
"""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import django

STUDIES = ("reuse", "ranking", "speed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--only", nargs="+", choices=STUDIES, default=STUDIES)
    parser.add_argument("--sample", type=int, help="questions of each split, at most")
    parser.add_argument("--templates", type=int, default=10_000, help="that the study of speed adds")
    parser.add_argument("--judges", type=int, default=8, help="simulated users in the study of ranking")
    parser.add_argument("--keep", action="store_true", help="keep the collections for the next run")
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "whetstone.settings"
    django.setup()
    from django.db import transaction

    from benchmarks.market import Market, plans_of
    from search.evaluation import beir
    from search.management import scratch
    from whetstone.runtime.preparation import backing_services

    pooled: list[tuple[float, float]] = []
    with backing_services(migrate=True):
        for folder in options.folders:
            train, test = (beir.queries_of(folder, split, options.sample) for split in ("train", "test"))
            with scratch.collection_of(beir.corpus_of(folder), options.keep) as collection, transaction.atomic():
                market = Market(collection)
                market.author(train, plans_of(folder, train))
                if "reuse" in options.only:
                    pooled += (pairs := market.reuse(test))
                    report(folder.name, pairs)
                if "ranking" in options.only and folder == options.folders[0]:
                    market.ranking(train, options.judges)
                if "speed" in options.only and folder == options.folders[0]:
                    market.speed(test[:40], options.templates)
                transaction.set_rollback(True)
    report("All", pooled)


def report(name: str, pairs: Sequence[tuple[float, float]]) -> None:
    from search.evaluation.stats import paired_interval

    if len(pairs) > 1:
        templated, plain = map(list, zip(*pairs, strict=True))
        low, high = paired_interval(templated, plain)
        print(f"{name}: Recall@5 on the {len(pairs)} with an offer: auto {fmean(plain):.3f},", end=" ")
        print(f"with the template {fmean(templated):.3f} (gain {low:+.3f} to {high:+.3f});", end=" ")
        print(f"{sum(a > b for a, b in pairs)} better, {sum(a < b for a, b in pairs)} worse", flush=True)


if __name__ == "__main__":
    main()
