from collections.abc import Callable
from dataclasses import dataclass, field

from search.inference.memo import Scorer
from search.inference.runtime import Encoder, Floats
from search.llm.client import Server
from search.pipeline.calibration import Calibration
from search.pipeline.corpus import Corpus
from search.pipeline.fusion import CutOff, Fusion
from search.pipeline.types import Recalled


@dataclass(frozen=True)
class Resources:
    """All that a stage's method may draw on. Models load when they are first called for."""

    corpus: Corpus
    encoder: Callable[[], Encoder]
    reranker: Callable[[], Scorer]
    calibration: Calibration = field(default_factory=Calibration)
    server: Server | None = None
    recall: Callable[[str], Recalled] = lambda question: Recalled()
    fusion: Fusion = field(default_factory=Fusion)
    cut_off: CutOff = field(default_factory=CutOff)
    _vectors: dict[tuple[str, str], Floats] = field(default_factory=dict)  # shared with copies

    def vector(self, query: str) -> Floats:
        key = self.encoder().name, query
        if key not in self._vectors:
            self._vectors[key] = self.encoder().queries([query])[0]
        return self._vectors[key]
