"""Reranking: a cross-encoder's logit joins the features, since alone it loses on some kinds of text."""

from collections.abc import Mapping, Sequence

from search.core.evidence import Candidate
from search.core.glossary import NO_GLOSSARY, Glossary, score_pairs
from search.inference.cache import Scorer
from search.pipeline.weights import WEIGHTS


def rerank(
    reranker: Scorer, query: str, candidates: Sequence[Candidate], glossary: Glossary = NO_GLOSSARY
) -> list[Candidate]:
    """In the same order."""
    return with_logits(candidates, logits_of(reranker, query, candidates, glossary))


def logits_of(reranker: Scorer, query: str, candidates: Sequence[Candidate], glossary: Glossary) -> dict[int, float]:
    """By passage."""
    texts = [candidate.passage.indexed for candidate in candidates]
    logits = score_pairs(reranker.scores, [glossary.worded_for(query, [text]) for text in texts], texts)
    return dict(zip((candidate.passage.id for candidate in candidates), logits, strict=True))


def with_logits(candidates: Sequence[Candidate], logits: Mapping[int, float]) -> list[Candidate]:
    """The feature is the lead over the lowest logit, so none falls behind those not reranked."""
    lowest, reranked = min(logits.values(), default=0), []
    for candidate in candidates:
        if (logit := logits.get(candidate.passage.id)) is None:
            reranked.append(candidate)
            continue
        lead = {"reranker": WEIGHTS["ranking"]["reranker"] * (logit - lowest)} if logit > lowest else {}
        reranked.append(Candidate(candidate.passage, candidate.features | lead, candidate.raw | {"reranker": logit}))
    return reranked
