"""Reranking: a cross-encoder's logit joins the features, since alone it loses on some kinds of text."""

from collections.abc import Sequence

from search.core.evidence import Candidate
from search.inference.cache import Scorer

_SCALE = 0.06  # of score, for each unit of logit


def rerank(reranker: Scorer, query: str, candidates: Sequence[Candidate]) -> list[Candidate]:
    """The feature is the lead over the lowest logit, so no candidate falls behind those that were not reranked."""
    logits = reranker.scores(query, [candidate.passage.indexed for candidate in candidates]).tolist()
    lowest, reranked = min(logits), []
    for candidate, logit in zip(candidates, logits, strict=True):
        lead = {"reranker": _SCALE * (logit - lowest)} if logit > lowest else {}
        reranked.append(Candidate(candidate.passage, candidate.features | lead, candidate.raw | {"reranker": logit}))
    return sorted(reranked, key=lambda candidate: -candidate.score)
