"""Default weights of the pipeline's linear models, over named features.

`python -m benchmarks.defaults` fits them all and writes `weights.json`: see docs/evaluation.md.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from scipy.special import expit

PATH = Path(__file__).with_suffix(".json")
WEIGHTS: dict[str, dict[str, float]] = json.loads(PATH.read_text(encoding="utf-8"))  # by model, then by feature

# What was at hand: terms alone, the encoder too, or the cross-encoder as well. Each has a model of its own.
Signals = Literal["lexical", "dense", "reranked"]


@dataclass(frozen=True)
class AnswerWeights:
    """What a collection's feedback adds to the default weights, by feature."""

    key_sentence: dict[str, float] = field(default_factory=dict)
    confidence: dict[str, float] = field(default_factory=dict)


class Instance(NamedTuple):
    """One input of a model. A feature that it lacks is 0."""

    model: str
    features: Mapping[str, float]
    learned: Mapping[str, float] = {}  # added to the default weights

    @property
    def log_odds(self) -> float:
        weights = (*WEIGHTS[self.model].items(), *self.learned.items())
        return sum(weight * self.features.get(name, 0) for name, weight in weights)

    @property
    def probability(self) -> float:
        """Of a logistic model."""
        return float(expit(self.log_odds))
