from dataclasses import asdict, dataclass
from typing import Any

from search.inference.runtime import Encoder
from search.pipeline.corpus import Corpus


@dataclass(frozen=True)
class Calibration:
    dense_weight: float = 25.0
    rerank_weight: float = 0.6

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def measure(corpus: Corpus, encoder: Encoder) -> Calibration:
    return Calibration()
