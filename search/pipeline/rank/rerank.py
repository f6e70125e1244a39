"""Reranking: a cross-encoder's logit joins the features, since alone it loses on some kinds of text."""

from collections.abc import Sequence

from search.core.evidence import Candidate
from search.inference.cache import Scorer
from search.pipeline.weights import WEIGHTS


def rerank(reranker: Scorer, query: str, candidates: Sequence[Candidate]) -> list[Candidate]:
    """In the same order. The feature is the lead over the lowest logit, so none falls behind those not reranked."""
    logits = reranker.scores(query, [candidate.passage.indexed for candidate in candidates]).tolist()
    lowest, reranked = min(logits), []
    for candidate, logit in zip(candidates, logits, strict=True):
        lead = {"reranker": WEIGHTS["ranking"]["reranker"] * (logit - lowest)} if logit > lowest else {}
        reranked.append(Candidate(candidate.passage, candidate.features | lead, candidate.raw | {"reranker": logit}))
    return reranked
