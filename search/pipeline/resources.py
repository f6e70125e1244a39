from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from search.generator.answerer import Generator
from search.inference import memo
from search.inference.embedding_server import Unavailable
from search.inference.runtime import Encoder, Floats
from search.llm.client import Server
from search.pipeline.calibration import Calibration
from search.pipeline.corpus import Corpus
from search.pipeline.fusion import CutOff, Fusion
from search.pipeline.genrt import ListModel
from search.pipeline.types import Passage, Recalled


@dataclass(frozen=True)
class Resources:
    """All that a stage's method may draw on. Models load when they are first called for."""

    corpus: Corpus
    encoder: Callable[[], Encoder]
    reranker: Callable[[], memo.Scorer]
    calibration: Calibration = field(default_factory=Calibration)
    server: Server | None = None
    generator: Generator | None = None
    recall: Callable[[str], Recalled] = lambda question: Recalled()
    taste: Callable[[str, Sequence[Passage]], Mapping[int, float]] = lambda query, passages: {}  # added to scores
    fusion: Fusion = field(default_factory=Fusion)
    cut_off: CutOff = field(default_factory=CutOff)
    list_model: ListModel | None = None  # in the cut-off's place, for a plan of one search
    edition: tuple[object, ...] = ()  # the content's version, the viewer's rights and the release. Empty caches nothing

    def vector(self, query: str) -> Floats:
        """Raises Unavailable, if the encoder is on a server that is down."""
        return memo.vector(self.encoder(), query)

    def vector_if_up(self, query: str) -> Floats | None:
        try:
            return self.vector(query)
        except Unavailable:
            return None
