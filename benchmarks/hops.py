"""Fit the decision to hop, and write its weights to search/pipeline/weights.json.

python -m benchmarks.hops --multi-hop FOLDER... --single-hop FOLDER... [--sample N] [--keep]

Folders are those of `benchmarks.defaults`. A multi-hop query's `metadata.decomposition` gives single-hop questions too.
"""

import argparse
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import django

if TYPE_CHECKING:
    from search.pipeline.resources import Resources

# Against other single-hop questions. A missed hop loses the answer, and casual questions are what a team asks.
_WEIGHT = 4
_PENALTY = 1e-3
_WEAKEST = -1.5  # stands for no link at all


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--multi-hop", type=Path, nargs="+", required=True)
    parser.add_argument("--single-hop", type=Path, nargs="+", required=True)
    parser.add_argument("--sample", type=int, default=120, help="questions of each folder, at most")
    parser.add_argument("--keep", action="store_true", help="keep the collections for the next run")
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "whetstone.settings"
    django.setup()
    from benchmarks.defaults import datasets, fitting
    from search.pipeline import weights
    from search.pipeline.multihop.hop_decision import MODEL
    from whetstone.runtime.preparation import backing_services

    choices = []
    with backing_services(migrate=True):
        for folder in (*options.multi_hop, *options.single_hop):
            with datasets.load(folder, options.sample, options.keep) as data:
                questions, hops = [example.text for example in data.standalone], folder in options.multi_hop
                weight = _WEIGHT if hops or data.casual else 1
                labelled = [(question, hops, weight) for question in questions]
                labelled += [(step, False, 1) for step in (_first_steps(folder, set(questions)) if hops else ())]
                for question, wanted, share in labelled:
                    if features := _features(data.resources(), question):
                        choices.append(fitting.outcome(features, wanted, share))
    weights.WEIGHTS[MODEL] = fitting.fit(choices, _PENALTY)
    print(json.dumps(weights.WEIGHTS[MODEL]))
    weights.PATH.write_text(json.dumps(weights.WEIGHTS, indent=2) + "\n", encoding="utf-8")


def _first_steps(folder: Path, questions: set[str]) -> Iterator[str]:
    """Those steps of the questions that need no other step, and are not written as “subject >> relation”."""
    for row in map(json.loads, (folder / "queries.jsonl").read_text(encoding="utf-8").splitlines()):
        steps = row.get("metadata", {}).get("decomposition", ()) if row["text"].strip() in questions else ()
        yield from (step["question"] for step in steps if not {"#", ">"} & set(step["question"]))


def _features(resources: "Resources", text: str) -> dict[str, float] | None:
    """None for a question that the model is not asked about."""
    from search.core.plan import Plan
    from search.core.question import Question
    from search.pipeline.multihop import hop_decision
    from search.pipeline.multihop.bridging import RuleChain
    from search.pipeline.multihop.plan_state import PlanState
    from search.pipeline.registry import Methods

    question, plan = Question(text, "auto", hop_decision.CONSIDERED), Plan.from_texts(text, [text])
    stage, chain = Methods().evidence_stage(resources), RuleChain(resources)
    state = PlanState(
        question, plan, resources.corpus, lambda query, step: stage.search(query, question, plan, (), step), {}, set()
    )
    if chain.split(state) or not (features := hop_decision.features(state, state.first)):
        return None
    bridge = chain.first_bridge(state, _WEAKEST)
    return features | {"link": bridge.strength if bridge else _WEAKEST}


if __name__ == "__main__":
    main()
