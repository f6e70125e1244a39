"""Fit the pipeline's default weights on labelled questions, and write them to search/pipeline/weights.json.

python -m benchmarks.defaults FOLDER... [--sample N] [--only MODEL...] [--keep]

A folder is in the BEIR layout, of which only the training split is read, or has `corpus/` and `questions.jsonl`.
"""

import argparse
import json
import os
from contextlib import ExitStack
from pathlib import Path

import django


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "whetstone.settings"
    django.setup()
    from benchmarks.defaults import answers, carry, datasets, ranking, same_need
    from search.pipeline import weights
    from whetstone.runtime.preparation import backing_services

    # Each is fitted on what those before it find.
    steps = {
        "ranking": ranking.fit_ranking,
        "conversation": ranking.fit_conversation,
        "follow_up": ranking.fit_follow_up,
        "key_sentence": answers.fit_key_sentence,
        "related": answers.fit_related,
        "confidence": answers.fit_confidence,
        "carry": carry.fit_carry,
        "same_need": same_need.fit_same_need,
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--sample", type=int, default=150, help="questions of each folder, at most")
    parser.add_argument("--only", nargs="+", choices=steps, default=list(steps))
    parser.add_argument("--keep", action="store_true", help="keep the collections for the next run")
    options = parser.parse_args()
    with backing_services(migrate=True), ExitStack() as stack:
        loaded = [
            stack.enter_context(datasets.load(folder, options.sample, options.keep)) for folder in options.folders
        ]
        for name in filter(options.only.__contains__, steps):
            fitted = steps[name](loaded)
            print(json.dumps(fitted), flush=True)
            weights.WEIGHTS.update(fitted)
            weights.PATH.write_text(json.dumps(weights.WEIGHTS, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
