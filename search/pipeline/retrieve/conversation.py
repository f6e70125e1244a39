"""Conversational retrieval: a follow-up is searched for alone and with its context, and the two are blended."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from search.core.evidence import Candidate
from search.pipeline.resources import Resources
from search.pipeline.weights import WEIGHTS

Retrieve = Callable[[str, Sequence[int]], list[Candidate]]  # from a query, and passages to score whatever their rank
_ANSWER_CHARS = 400


def retrieve_both(
    retrieve: Retrieve, own_words: str, joined: str, also: Sequence[int]
) -> list[tuple[Candidate, Candidate]]:
    """Each passage that either search finds, as a candidate for the new words and for the joined ones."""
    found = {candidate.passage.id for candidate in retrieve(own_words, also)}
    with_context = retrieve(joined, sorted(found))
    alone = retrieve(own_words, sorted(candidate.passage.id for candidate in with_context))
    by_id = {candidate.passage.id: candidate for candidate in alone}
    return [(by_id[candidate.passage.id], candidate) for candidate in with_context if candidate.passage.id in by_id]


def closeness_to_answer(resources: Resources, answer: str, passages: Sequence[int]) -> dict[int, float]:
    """Above that of the least similar. The last answer names things that the next question only points to."""
    vector = resources.vector_if_up(answer[:_ANSWER_CHARS]) if answer and resources.encoder().reads(answer) else None
    cosines = resources.corpus.similarities(vector, passages) if vector is not None else {}
    similarities = {pk: resources.calibration.similarity(cosine) for pk, cosine in cosines.items()}
    lowest = min(similarities.values(), default=0)
    return {pk: similarity - lowest for pk, similarity in similarities.items()}


def blend(alone: Candidate, joined: Candidate, to_answer: float) -> Candidate:
    """The raw values stay those of the new words, or the context would make any answer look sure."""
    weights = WEIGHTS["conversation"]
    features = {
        name: weights["alone"] * alone.features.get(name, 0) + weights["joined"] * joined.features.get(name, 0)
        for name in (*alone.features, *joined.features)
    }
    features["conversation"] = weights["last_answer"] * to_answer
    return replace(alone, features=features)
