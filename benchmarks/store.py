"""The Feedback Store with simulated users and no language model.

python -m benchmarks.store MUSIQUE UNRELATED

A simulated author enters the plan that MuSiQue gives for each training question, and saves it with the proposed slots.
Everything is rolled back at the end.
"""

import argparse
import os
from pathlib import Path

import django


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("musique", type=Path)
    parser.add_argument("unrelated", type=Path, help="a data set whose questions should get no offers")
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "whetstone.settings"
    django.setup()
    from django.db import transaction

    from benchmarks.market import Market
    from search.evaluation import beir
    from search.management import scratch
    from whetstone.runtime.preparation import backing_services

    corpus = beir.corpus_of(options.musique)
    with backing_services(migrate=True), scratch.collection_of(corpus, False) as collection, transaction.atomic():
        market = Market(collection, options.musique)
        market.author(beir.queries_of(options.musique, "train", None))
        test = beir.queries_of(options.musique, "test", None)
        market.reuse(test)
        market.strays(beir.queries_of(options.unrelated, "test", 300))
        market.ranking(beir.queries_of(options.musique, "train", None))
        market.speed(test[:40])
        transaction.set_rollback(True)


if __name__ == "__main__":
    main()
