"""Measure debug mode with a simulated user, on the training split of a data set in the BEIR layout.

python -m benchmarks.debugging {grades,blame} FOLDER [--sample N]
"""

import argparse
import json
import os
from pathlib import Path

import django


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["grades", "blame"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sample", type=int, help="questions, at most")
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "whetstone.settings"
    django.setup()
    from benchmarks import faults, grades
    from search.evaluation import beir
    from search.management import scratch
    from whetstone.runtime.preparation import backing_services

    queries = beir.queries_of(options.folder, "train", options.sample)
    with backing_services(migrate=True), scratch.collection_of(beir.corpus_of(options.folder), False) as collection:
        measure = grades.measure if options.what == "grades" else faults.measure
        print(json.dumps(measure(collection, queries), indent=2))


if __name__ == "__main__":
    main()
