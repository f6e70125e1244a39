"""Reranking: a cross-encoder's logit joins the features, since alone it loses on some kinds of text."""

from collections.abc import Sequence

from search.core.evidence import Candidate
from search.core.glossary import NO_GLOSSARY, Glossary, score_pairs
from search.inference.cache import Scorer
from search.pipeline.weights import WEIGHTS


def rerank(
    reranker: Scorer, query: str, candidates: Sequence[Candidate], glossary: Glossary = NO_GLOSSARY
) -> list[Candidate]:
    """In the same order. The feature is the lead over the lowest logit, so none falls behind those not reranked."""
    texts = [candidate.passage.indexed for candidate in candidates]
    logits = score_pairs(reranker.scores, [glossary.worded_for(query, [text]) for text in texts], texts)
    lowest, reranked = min(logits), []
    for candidate, logit in zip(candidates, logits, strict=True):
        lead = {"reranker": WEIGHTS["ranking"]["reranker"] * (logit - lowest)} if logit > lowest else {}
        reranked.append(Candidate(candidate.passage, candidate.features | lead, candidate.raw | {"reranker": logit}))
    return reranked
