"""Whetstone beside two pipelines with the same models and passages: a tuned one in one process, and a stock one.

python -m benchmarks.speed BEIR_FOLDER [--queries N] [--without-stock]

A search is timed up to its ranked passages, with no answer and no stored run. docs/evaluation.md has the method.
"""

import argparse
import os
from pathlib import Path

import django


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--queries", type=int, default=120)
    parser.add_argument("--split", default="test")
    parser.add_argument("--without-stock", action="store_true", help="leave out the slowest pipeline")
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "whetstone.settings"
    django.setup()
    from benchmarks.comparison import compare
    from whetstone.runtime.preparation import backing_services

    with backing_services():
        print(compare(options.folder, options.split, options.queries, not options.without_stock))


if __name__ == "__main__":
    main()
