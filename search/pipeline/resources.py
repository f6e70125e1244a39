from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from search.inference.memo import Scorer
from search.inference.runtime import Encoder, Floats
from search.llm.client import Server
from search.pipeline.calibration import Calibration
from search.pipeline.corpus import Corpus


@dataclass(frozen=True)
class Resources:
    """All that a stage's method may draw on. Models load when they are first called for."""

    corpus: Corpus
    encoder: Callable[[], Encoder]
    reranker: Callable[[], Scorer]
    calibration: Calibration = field(default_factory=Calibration)
    server: Server | None = None
    lifts: Callable[[str], Mapping[int, float]] = lambda question: {}  # what earlier feedback adds, by passage
    _vectors: dict[str, Floats] = field(default_factory=dict)

    def vector(self, query: str) -> Floats:
        if query not in self._vectors:
            self._vectors[query] = self.encoder().queries([query])[0]
        return self._vectors[query]
