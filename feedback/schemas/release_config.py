"""What a release consists of, and what a job may be asked to train."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated

from pydantic import BeforeValidator

from feedback.schemas.features import NUDGE, MemoryFeatures
from search.pipeline.rank.cutoff import CutOff
from search.pipeline.rank.linear import DEFAULT_WEIGHT, LinearRanker
from search.pipeline.weights import AnswerWeights

# A fold's weights are stored by name, or as a list in this order.
BUILT_IN_FEATURES = ("keyword", "nearness", "dense", "cluster", "reranker", *MemoryFeatures._fields, NUDGE)
_FoldWeights = Annotated[
    dict[str, float],
    BeforeValidator(lambda row: dict(zip(BUILT_IN_FEATURES, row, strict=True)) if isinstance(row, list) else row),
]
# Between a feature's name and its key in `fusion`, either way.
_SWAPPED = {"keyword": "words", "words": "keyword", "dense": "meaning", "meaning": "dense"}


@dataclass(frozen=True)
class Adapter:
    name: str
    generator: str  # the model that it fits
    documents: tuple[int, ...]  # whose words it may have learned


@dataclass(frozen=True)
class ReleaseConfig:
    """Stored as JSON, so a new field needs a default. The defaults are the stock pipeline."""

    fusion: dict[str, float] = field(default_factory=dict)  # weights of the search's features, where not the default
    memory: tuple[float, ...] = ()  # weights of `MemoryFeatures`; with none, the memory's validation gives them
    nudge: float = 0.0
    nudged_upto: int = 0  # the latest event that the nudges rest on
    by_fold: tuple[_FoldWeights, ...] = ()  # all those weights as fitted without each fold, for later comparisons
    cut_off: CutOff = field(default_factory=CutOff)
    list_model: tuple[float, ...] = ()  # GenRT's weights
    query_encoder: str = ""  # names of trained models
    cross_encoder: str = ""
    encoder: str = ""
    tuned_upto: int = 0  # the latest event that any of those may have been trained on
    tuned_upto_wording: int = 0  # and the latest wording of a fix
    cross_fitted: bool = False  # its query encoder has learned from every fold, so only later questions can test it
    answer_weights: AnswerWeights = field(default_factory=AnswerWeights)
    taught_encoder: str = ""  # the last query encoder that learned from answers
    adapter: Adapter | None = None

    def ranker(self, validated: Sequence[float] = ()) -> LinearRanker:
        """All its weights by name. `validated` are the memory's own, for a release that has trained none."""
        search = {_SWAPPED.get(key, key): weight for key, weight in self.fusion.items()}
        return LinearRanker(search | MemoryFeatures(*(self.memory or validated))._asdict() | {NUDGE: self.nudge})

    def with_ranker(self, ranker: LinearRanker, by_fold: Sequence[LinearRanker] = ()) -> "ReleaseConfig":
        weights, *folds = ({name: round(one.weight(name), 3) for name in one.weights} for one in (ranker, *by_fold))
        memory = tuple(weights.pop(name, 0.0) for name in MemoryFeatures._fields)
        nudge = weights.pop(NUDGE, 0.0)
        fusion = {_SWAPPED.get(name, name): weight for name, weight in weights.items() if weight != DEFAULT_WEIGHT}
        return replace(self, fusion=fusion, memory=memory, nudge=nudge, by_fold=tuple(folds))

    @property
    def models(self) -> set[str]:
        return {self.query_encoder, self.cross_encoder, self.encoder, self.adapter.name if self.adapter else ""} - {""}


@dataclass(frozen=True)
class Options:
    parts: tuple[str, ...] = ()  # just these; with none, the job chooses
    berm: bool = False  # add BERM's two losses to the whole encoder's
    warm_up: bool = False  # train on questions made from the collection's text
