"""Measure learning with simulated users, who label the training split of a data set in the BEIR layout.

    python -m benchmarks.flywheel FOLDER {ablation,noisy,random,hostile}...

Scores are nDCG@10 on the test split, for someone who gave no feedback.
"""

import argparse
import os
from pathlib import Path

import django


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("studies", nargs="+", choices=["ablation", "noisy", "random", "hostile"])
    parser.add_argument("--sample", type=int, default=300, help="test questions, at most")
    parser.add_argument("--labelled", type=int, default=1_000, help="training questions, at most")
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "whetstone.settings"
    django.setup()
    from benchmarks import ablation, robustness
    from benchmarks.study import Study
    from search.evaluation import beir
    from search.management import scratch
    from whetstone.runtime.preparation import backing_services

    train, test = (
        beir.queries_of(options.folder, "train", options.labelled),
        beir.queries_of(options.folder, "test", options.sample),
    )
    with backing_services(migrate=True), scratch.collection_of(beir.corpus_of(options.folder), False) as collection:
        study = Study(collection, train, test)
        for name in options.studies:
            rows = ablation.rows(study) if name == "ablation" else robustness.STUDIES[name](study)
            for row in rows:
                print(row, flush=True)
        study.reset()


if __name__ == "__main__":
    main()
