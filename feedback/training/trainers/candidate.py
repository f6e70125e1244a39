"""A candidate release, with its out-of-fold scores on the questions that can test it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from feedback.schemas.release_config import ReleaseConfig
from feedback.schemas.training_report import Gain, Report
from feedback.training import gate
from feedback.training.gate import EvalSets
from feedback.training.measures import ScoredQueries, gain
from feedback.training.offline_eval import Evaluator
from feedback.training.replay import Candidates, Columns
from feedback.training.trainers import ranker
from feedback.training.trainers.nudge import Shifts
from search.pipeline.resources import Resources


@dataclass(frozen=True)
class Candidate:
    config: ReleaseConfig
    fitted: ranker.Fitted
    pools: Sequence[Candidates]  # of the questions that its models have never seen
    shifts: Shifts | None
    resources: Resources  # with its models
    is_proven: bool = False  # see `EvalSets`

    @cached_property
    def features(self) -> list[Columns]:
        return [pool.features(self.shifts) for pool in self.pools]

    @cached_property
    def scored(self) -> ScoredQueries:
        return ScoredQueries(self.pools, ranker.scores(self.pools, self.features, self.fitted))

    @property
    def query_keys(self) -> set[str]:
        return {pool.asked.key for pool in self.pools}

    def with_config(self, **fields: Any) -> "Candidate":
        return replace(self, config=replace(self.config, **fields))

    def gain_over(self, other: "Candidate") -> Gain:
        baseline = other.scored.only(self.query_keys)
        if self.config.encoder != other.config.encoder:  # see `gate.judge`
            return gain(self.scored.judged_ndcg(), baseline.judged_ndcg(), baseline.weights)
        return gain(self.scored.soft_ndcg(), baseline.soft_ndcg(), baseline.weights)

    def judged_against(self, live: "Candidate", evaluator: Evaluator) -> Report:
        return gate.judge(self.eval_sets(evaluator, self.query_keys), live.eval_sets(evaluator, self.query_keys))

    def eval_sets(self, evaluator: Evaluator, keys: set[str]) -> EvalSets:
        """What the gate looks at, with only these of the held-out questions."""
        synthetic, regression = (
            ScoredQueries(pools, [self.fitted.ranker.score(pool.features(self.shifts)) for pool in pools])
            for pools in evaluator.check_pools(self.config, self.resources)
        )
        return EvalSets(self.scored.only(keys), synthetic, regression, self.config.encoder, self.is_proven)
