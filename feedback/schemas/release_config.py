"""What a release consists of, and what a job may be asked to train."""

from dataclasses import dataclass, field

from search.pipeline.rank.fusion import CutOff, Fusion


@dataclass(frozen=True)
class Adapter:
    name: str
    generator: str  # the model that it fits
    documents: tuple[int, ...]  # whose words it may have learned


@dataclass(frozen=True)
class ReleaseConfig:
    """Stored as JSON, so a new field needs a default. The defaults are the stock pipeline."""

    fusion: Fusion = field(default_factory=Fusion)
    memory: tuple[float, ...] = ()  # weights of `Signals`; with none, the memory's own proof gives them
    nudge: float = 0.0
    nudged_upto: int = 0  # the latest event that the nudges rest on
    by_fold: tuple[tuple[float, ...], ...] = ()  # all those weights as fitted without each fold, for later contests
    cut_off: CutOff = field(default_factory=CutOff)
    list_model: tuple[float, ...] = ()  # GenRT's weights
    query_encoder: str = ""  # names of trained models
    cross_encoder: str = ""
    encoder: str = ""
    tuned_upto: int = 0  # the latest event that any of those may have been trained on
    taught_encoder: str = ""  # the last query encoder that learned from answers
    adapter: Adapter | None = None

    @property
    def models(self) -> set[str]:
        return {self.query_encoder, self.cross_encoder, self.encoder, self.adapter.name if self.adapter else ""} - {""}


@dataclass(frozen=True)
class Options:
    parts: tuple[str, ...] = ()  # just these; with none, the job chooses
    berm: bool = False  # add BERM's two losses to the whole encoder's
    warm_up: bool = False  # train on questions made from the collection's text
