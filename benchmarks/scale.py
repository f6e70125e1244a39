"""How searches fare as passages and feedback grow.

python -m benchmarks.scale FOLDER...

The English data sets in the folders give real passages, vectors and questions. The rest is synthetic: see `bulk`.
"""

import argparse
import os
import random
from contextlib import ExitStack
from pathlib import Path

import django


def measure(folders: list[Path], studies: list[str], keep: bool, stack: ExitStack) -> None:
    from benchmarks import bulk, growth
    from benchmarks.installation import Checks
    from search.collections import actions
    from search.evaluation import beir
    from search.inference import store
    from search.management import scratch
    from search.management.terminal import operator
    from search.models import Collection, Index

    sets = [stack.enter_context(scratch.collection_of(beir.corpus_of(folder), keep)) for folder in folders]
    indexes = [index for collection in sets if (index := collection.live_index())]
    material, encoder, checks = bulk.Material.of(indexes), store.encoder(indexes[0].encoder), Checks()
    print(f"{len(material.texts):,} real passages")

    def questions(split: str, most: int) -> bulk.Material:
        texts = [query.text for folder in folders for query in beir.queries_of(folder, split, None)]
        texts = random.Random(0).sample(texts, min(most, len(texts)))
        return bulk.Material(texts, encoder.queries(texts))

    def filled(name: str, passages: int) -> Index:
        collection = Collection.objects.filter(slug=f"eval-scale-{name}").first()
        collection = collection or actions.create(operator(), f"eval-scale-{name}", public=True)
        if not keep:
            stack.callback(actions.delete, collection)
        return collection.live_index() or bulk.fill(collection, indexes[0], material, passages)

    small, asked = filled("small", 20_000), questions("test", 100)
    if "feedback" in studies:
        taught = filled("taught", 20_000)
        assert taught.collection
        if not taught.collection.memberships.exists():
            bulk.teach(taught, questions("train", 2_000), 100_000)
        member = taught.collection.memberships.earliest("pk").user
        for depth in ("auto", "fast"):
            times = growth.milliseconds([small, taught], member, asked.texts, depth)
            growth.slowing(checks, f"a search at depth {depth} with 100,000 events", times, 1.2)
    if "passages" in studies:
        large = filled("large", 200_000)
        times = growth.milliseconds([small, large], operator(), asked.texts, "fast")
        growth.slowing(checks, "a fast search among 20,000 and 200,000 passages", times, 2)
        for index in (small, large):
            growth.recall(checks, index, asked, is_real=index.passage_count < 1.2 * len(material.texts))
        sizes = ((small, 200), (large, 200), (large, 2_000))
        peaks = [growth.ingestion_megabytes(index, material.texts[:count]) for index, count in sizes]
        told = "{:.0f} MB for 200 documents into the small one, {:.0f} into the large one, {:.0f} for 2,000"
        checks.that("ingestion's memory is flat", max(peaks) < 1.2 * min(peaks), told.format(*peaks))
    checks.exit()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--only", choices=("passages", "feedback"))
    parser.add_argument("--keep", action="store_true", help="keep the collections for the next run")
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "whetstone.settings"
    django.setup()
    from whetstone.runtime.preparation import backing_services

    with backing_services(migrate=True), ExitStack() as stack:
        measure(options.folders, [options.only] if options.only else ["passages", "feedback"], options.keep, stack)


if __name__ == "__main__":
    main()
