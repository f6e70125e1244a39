"""Whetstone beside the stock pipeline, on the same models, passages and candidates. docs/evaluation.md has the method.

python -m benchmarks.speed BEIR_FOLDER [--queries N]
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
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "whetstone.settings"
    django.setup()
    from benchmarks.comparison import compare
    from whetstone.runtime.preparation import backing_services

    with backing_services():
        print(compare(options.folder, options.split, options.queries))


if __name__ == "__main__":
    main()
