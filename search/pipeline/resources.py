from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from search.core.corpus import Corpus
from search.core.evidence import FeedbackBoosts
from search.core.glossary import NO_GLOSSARY, Glossary
from search.core.passage import Passage
from search.core.vectors import Floats
from search.inference import cache
from search.inference.chat.model import ChatModel
from search.inference.colbert import ColbertEncoder
from search.inference.encoder import Encoder, Unavailable
from search.inference.runtime import EntailmentModel
from search.pipeline.calibration import Calibration
from search.pipeline.rank.cutoff import CutOff, Truncation
from search.pipeline.rank.linear import LinearRanker
from search.pipeline.weights import WEIGHTS, AnswerWeights


@dataclass(frozen=True)
class Resources:
    """All that a stage's method may draw on. Models load when they are first called for."""

    corpus: Corpus
    encoder: Callable[[], Encoder]
    reranker: Callable[[], cache.Scorer]
    calibration: Calibration = field(default_factory=Calibration)
    server: ChatModel | None = None
    feedback_boosts: Callable[[str], FeedbackBoosts] = lambda question: FeedbackBoosts()
    personalization: Callable[[str, Sequence[Passage]], Mapping[int, float]] = lambda query, passages: {}  # boosts
    ranker: LinearRanker = field(default_factory=LinearRanker)
    cut_off: Truncation = field(default_factory=CutOff)
    answer_weights: AnswerWeights = field(default_factory=AnswerWeights)
    cache_key: tuple[object, ...] = ()  # the index's version, the viewer's ACL and the release. Empty caches nothing
    colbert: Callable[[], ColbertEncoder] | None = None  # if the index has token vectors
    glossary: Glossary = NO_GLOSSARY
    entailment: Callable[[], EntailmentModel | None] = lambda: None  # none if it could not be fetched

    @property
    def dense_weight(self) -> float:
        """What a unit of calibrated similarity adds to a score by default."""
        return WEIGHTS["ranking"]["dense"] * self.calibration.trust

    def expand(self, text: str) -> str:
        """With the meaning of each glossary term in its place. Without a glossary, the text itself."""
        return self.glossary.expand(text)

    def similarities(self, query: str, texts: Sequence[str]) -> list[float]:
        """Calibrated, of a query to texts that are not indexed. Raises Unavailable."""
        vector = self.vector(query)
        return [self.calibration.similarity(float(vector @ row)) for row in cache.text_vectors(self.encoder(), texts)]

    def vector(self, query: str) -> Floats:
        """Raises Unavailable, if the encoder is on a server that is down."""
        return cache.vector(self.encoder(), query)

    def vector_if_up(self, query: str) -> Floats | None:
        try:
            return self.vector(query)
        except Unavailable:
            return None
