"""The two things about a ranking that a collection can learn: how its signals weigh, and where its list is cut."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace

from search.core.evidence import Evidence

_KEPT_SHARE = 0.5  # of the best passage's score


@dataclass(frozen=True)
class Fusion:
    """Factors on the parts of a score, in the order of `parts`."""

    words: float = 1.0
    nearness: float = 1.0
    meaning: float = 1.0
    cluster: float = 1.0
    reranker: float = 1.0

    def applied(self, found: Sequence[Evidence]) -> list[Evidence]:
        if self == Fusion():
            return list(found)
        return sorted(map(self._rescored, found), key=lambda item: -item.score)

    def _rescored(self, item: Evidence) -> Evidence:
        words, near, meaning, cluster, reranker = (a * b for a, b in zip(astuple(self), parts(item), strict=True))
        shares = {"keyword": words + near, "dense": meaning + cluster, "reranker": reranker}
        return replace(item, score=sum(shares.values()), shares={name: shares[name] for name in item.shares})


def parts(item: Evidence) -> tuple[float, ...]:
    """They sum to the score of a passage that a search has just found."""
    nearness, cluster = item.signals.get("nearness", 0), item.signals.get("cluster", 0)
    keyword, dense, reranker = (item.shares.get(name, 0) for name in ("keyword", "dense", "reranker"))
    return keyword - nearness, nearness, dense - cluster, cluster, reranker


@dataclass(frozen=True)
class CutOff:
    most: int = 5  # passages for one subquery; each further one adds two
    gap: float | None = None  # below the best score; None is half of that score

    def kept(self, scores: Sequence[float], subqueries: int = 1) -> list[bool]:
        best = scores[0] if scores else 0
        least = min(best, _KEPT_SHARE * best) if self.gap is None else best - self.gap
        return [at < self.most + 2 * (subqueries - 1) and score >= least for at, score in enumerate(scores)]
