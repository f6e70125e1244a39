"""The `Trainer` protocol. A trained part is one module that implements it, and one line in `training.registry`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from operator import attrgetter
from typing import Protocol

from django.utils.functional import Promise

from feedback.schemas.release_config import Options, ReleaseConfig
from feedback.schemas.training_report import Gain, PartStatus, Report, Verdict
from feedback.training.offline_eval import Evaluator
from feedback.training.replay import Candidates
from feedback.training.trainers.candidate import Candidate
from search.messages import Message


class Stage(Enum):
    """When a trainer runs. The gate judges what the first two make; later trainers must prove their own gain."""

    WEIGHTS = auto()  # cheap, and cross-fitted, so that every question tests them
    MODELS = auto()  # costly
    LIST = auto()  # what is done with the ranking that the gate chose
    ANSWERS = auto()  # learned from answers, and so run even where too few passages are judged


@dataclass(frozen=True)
class Part:
    """A piece of a release that can be trained."""

    name: str  # a value of `--part`, and stored in reports
    label: str | Promise
    fields: tuple[str, ...]  # of `ReleaseConfig`, that hold it
    fewest_questions: int = 0  # for the job to train it unasked
    requirement: str | Promise = ""  # the feedback that it needs, if that is not judged questions
    measure: str | Promise = ""  # what its gain is a gain in, if that is not ranking

    def differs(self, config: ReleaseConfig, other: ReleaseConfig) -> bool:
        return any(attrgetter(name)(config) != attrgetter(name)(other) for name in self.fields)


@dataclass(frozen=True)
class TrainingContext:
    """What all trainers of one job share."""

    evaluator: Evaluator
    base_encoder: str  # each model is tuned from its stock weights, never from last night's
    upto: int  # the latest event to learn from
    options: Options
    history: Sequence[Report]  # newest first
    pools: Sequence[Candidates]  # of every question, also those that the live models were trained on
    live: Candidate

    def as_tuned(self, config: ReleaseConfig) -> ReleaseConfig:
        """With how far the feedback went that its models may have learned from."""
        wording = max((pool.asked.wording for pool in self.pools), default=0)
        return replace(config, tuned_upto=self.upto, tuned_upto_wording=wording)

    def allows(self, part: str) -> bool:
        return not self.options.parts or part in self.options.parts


@dataclass(frozen=True)
class Result:
    status: PartStatus
    gain: Gain | None = None
    candidate: Candidate | None = None  # with the trained part, if it is to be used
    held_back: Verdict = ""
    problem: Message | None = None  # to show the owner
    needs_approval: bool = False


class Trainer(Protocol):
    """Subclass it to take the defaults."""

    stage: Stage
    parts: tuple[Part, ...]  # trained together

    def train(self, context: TrainingContext, best: Candidate) -> Result:
        """Add its parts to the best candidate so far. May raise OutOfTime."""

    def is_due(self, context: TrainingContext) -> bool:
        """One that is not due is left out of the report."""
        return any(context.allows(part.name) for part in self.parts)

    def carry_over(self, config: ReleaseConfig) -> ReleaseConfig:
        """Drop whatever it has learned that does not fit a new ranking."""
        return config

    def vetoes(self, new: Candidate, live: Candidate) -> bool:
        """Whether a new ranking does worse than the live one, in a way that the gate cannot see."""
        return False
