"""How searches fare as passages and feedback grow.

python -m benchmarks.scale FOLDER...

The English data sets in the folders give real passages, vectors and questions. The rest is `synthetic`.
All texts are cut to `--words`, in the small collections too.
"""

import argparse
import os
import random
from contextlib import ExitStack
from pathlib import Path

import django

STUDIES = ("realism", "passages", "feedback")


def measure(options: argparse.Namespace, stack: ExitStack) -> None:
    from benchmarks import bulk, growth
    from benchmarks.installation import Checks
    from benchmarks.synthetic import Material
    from search.collections import actions
    from search.evaluation import beir
    from search.inference import store
    from search.management import scratch
    from search.management.terminal import operator
    from search.models import Collection, Index

    folders, keep, studies = options.folders, options.keep, options.only or STUDIES
    sets = [stack.enter_context(scratch.collection_of(beir.corpus_of(folder), keep)) for folder in folders]
    indexes = [index for collection in sets if (index := collection.live_index())]
    real, encoder, checks = Material.of(indexes), store.encoder(indexes[0].encoder), Checks()
    material = real.shortened(options.words)
    print(f"{len(real.texts):,} real passages")

    def questions(split: str, most: int) -> Material:
        texts = [query.text for folder in folders for query in beir.queries_of(folder, split, None)]
        texts = random.Random(0).sample(texts, min(most, len(texts)))
        return Material(texts, encoder.queries(texts))

    def filled(name: str, passages: int, source: Material = material) -> Index:
        slug = f"eval-scale-{name}-{passages}-{options.words}"
        kept = Collection.objects.filter(slug=slug).first()
        if kept and (index := kept.live_index()) and index.calibration:  # which is the last thing to be filled in
            return index
        if kept:
            actions.delete(kept)
        collection = actions.create(operator(), slug, public=True)
        if not keep:
            stack.callback(actions.delete, collection)
        return bulk.fill(collection, indexes[0], source, passages)

    asked = questions("test", options.questions)
    if "realism" in studies:
        size = len(real.texts)
        growth.geometry("real", filled("real", size), asked)
        growth.geometry("grown from an eighth", filled("grown", size, material.sample(size // 8)), asked)
    if "feedback" in studies:
        small, taught = filled("small", options.small), filled(f"taught-{options.events}", options.small)
        assert taught.collection
        if not taught.collection.memberships.exists():
            bulk.teach(taught, questions("train", 2_000), options.events)
        member = taught.collection.memberships.earliest("pk").user
        for depth in ("auto", "fast"):
            times = growth.milliseconds([small, taught], member, asked.texts, depth)
            growth.slowing(checks, f"a search at depth {depth} with {options.events:,} events", times, 1.2)
    if "passages" in studies:
        small, large = filled("small", options.small), filled("large", options.large)
        times = growth.milliseconds([small, large], operator(), asked.texts, "fast")
        growth.slowing(checks, f"a fast search among {options.small:,} and {options.large:,} passages", times, 2)
        for index in (small, large):
            growth.recall(checks, index, asked)
            growth.keyword_recall(index, asked.texts)
        if few := options.documents:
            sizes = ((small, few), (large, few), (large, 10 * few))
            peaks = [growth.ingestion_megabytes(index, real.texts[:count]) for index, count in sizes]
            told = (
                "{1:.0f} MB for {0:,} documents into the small one, {2:.0f} into the large, {3:.0f} for ten times more"
            )
            checks.that("ingestion's memory is flat", max(peaks) < 1.2 * min(peaks), told.format(few, *peaks))
    checks.exit()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--only", choices=STUDIES, action="append")
    parser.add_argument("--small", type=int, default=20_000, help="passages")
    parser.add_argument("--large", type=int, default=1_000_000, help="passages")
    parser.add_argument("--events", type=int, default=100_000, help="of feedback")
    parser.add_argument("--words", type=int, default=30, help="of each passage, at most")
    parser.add_argument("--questions", type=int, default=100)
    parser.add_argument("--documents", type=int, default=200, help="to ingest while memory is measured, or 0")
    parser.add_argument("--keep", action="store_true", help="keep the collections for the next run")
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "whetstone.settings"
    django.setup()
    from whetstone.runtime.preparation import backing_services

    with backing_services(migrate=True), ExitStack() as stack:
        measure(options, stack)


if __name__ == "__main__":
    main()
