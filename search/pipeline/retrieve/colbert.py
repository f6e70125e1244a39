"""Late interaction: hybrid search, whose best candidates are then compared with the query token by token."""

from collections.abc import Sequence
from dataclasses import dataclass

from search.core.evidence import Candidate
from search.core.question import Filters
from search.inference.colbert import maxsim
from search.pipeline.resources import Resources
from search.pipeline.retrieve.retrievers import HybridRetriever, Scores

COMPARED = 30  # of the hybrid candidates
WEIGHT = 6.0  # chosen on casual training questions, where 4 to 12 did about as well
_ROUNDING = 1e-3  # of a MaxSim, from vectors that are stored as bytes


@dataclass(frozen=True)
class ColbertRetriever:
    """It is plain hybrid search until the index has token vectors, and for a query that the model does not read."""

    resources: Resources

    def retrieve(self, query: str, filters: Filters, count: int, also: Sequence[int] = ()) -> list[Candidate]:
        hybrid, colbert = HybridRetriever(self.resources), self.resources.colbert
        if not (colbert and colbert().reads(query)):
            return hybrid.retrieve(query, filters, count, also)
        candidates = hybrid.retrieve(query, filters, max(count, COMPARED), also)
        best = [candidate.passage.id for candidate in candidates[:COMPARED]]
        query_vectors, stored = colbert().query(query), self.resources.corpus.token_vectors(best)
        scores = {pk: maxsim(query_vectors, vectors) for pk, vectors in stored.items()}
        leads = scaled_leads(best, scores)

        def with_feature(candidate: Candidate) -> Candidate:
            pk = candidate.passage.id
            raw = {"maxsim": scores[pk]} if pk in scores else {}
            feature = {"maxsim": WEIGHT * leads.get(pk, 0.0)}
            return Candidate(candidate.passage, candidate.features | feature, candidate.raw | raw)

        ranked = sorted(map(with_feature, candidates), key=lambda candidate: -candidate.score)
        return ranked[:count] + [candidate for candidate in ranked[count:] if candidate.passage.id in also]


def scaled_leads(ranked: Sequence[int], scores: Scores) -> dict[int, float]:
    """From 0 for the lowest MaxSim to 1 for a perfect match, however closely a model's cosines crowd together.

    A passage in a language that the model does not read has no score. It gets the lead that goes with its rank.
    """
    lowest = min(scores.values(), default=0.0)
    leads = {pk: (score - lowest) / max(1 - lowest, _ROUNDING) for pk, score in scores.items()}
    by_rank, above = [*sorted(leads.values(), reverse=True), 0.0], 0
    for pk in ranked:
        if pk in scores:
            above += 1
        else:
            leads[pk] = by_rank[above]
    return leads
