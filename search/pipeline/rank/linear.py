"""The linear ranker: a score is the weighted sum of named features, in serving and in training."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from search.core.evidence import Candidate, Evidence

DEFAULT_WEIGHT = 1.0
_SHOWN_AS = {"nearness": "keyword", "cluster": "dense"}  # any other feature's contribution has the feature's name


@dataclass(frozen=True)
class LinearRanker:
    weights: Mapping[str, float] = field(default_factory=dict)  # by feature

    def weight(self, feature: str) -> float:
        return self.weights.get(feature, DEFAULT_WEIGHT)

    def score(self, features: Mapping[str, Any]) -> Any:
        """Of one passage or, given an array for each feature, of many."""
        return sum(self.weight(name) * value for name, value in features.items())

    def rank(self, candidates: Iterable[Candidate]) -> list[Evidence]:
        return sorted(map(self._explain, candidates), key=lambda item: -item.score)

    def _explain(self, candidate: Candidate) -> Evidence:
        contributions = defaultdict[str, float](float)
        for name, value in candidate.features.items():
            contributions[_SHOWN_AS.get(name, name)] += self.weight(name) * value
        score, features = self.score(candidate.features), candidate.features | candidate.raw
        return Evidence(candidate.passage, score, features=features, contributions=dict(contributions))
