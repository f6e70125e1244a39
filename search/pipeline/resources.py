from collections.abc import Callable
from dataclasses import dataclass, field

from search.inference.runtime import Encoder, Reranker
from search.llm.client import Server
from search.pipeline.calibration import Calibration
from search.pipeline.corpus import Corpus


@dataclass(frozen=True)
class Resources:
    """All that a stage's method may draw on. Models load when they are first called for."""

    corpus: Corpus
    encoder: Callable[[], Encoder]
    reranker: Callable[[], Reranker]
    calibration: Calibration = field(default_factory=Calibration)
    server: Server | None = None
