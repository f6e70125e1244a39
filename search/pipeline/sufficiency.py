"""Whether the evidence answers the question at all. The thresholds refuse about one answerable question in fifty."""

from collections.abc import Sequence

from search.pipeline.types import Evidence
from search.pipeline.wording import Wording
from search.text.language import is_chinese
from search.text.terms import codes, terms

_WORDING_IN_LOGITS, _ENOUGH_LOGIT = 8.0, 0.0
_ENOUGH_WITH_COSINE, _ENOUGH_WORDING_ALONE = 0.75, 0.35
_ACROSS_LANGUAGES = 0.35  # stands for the shared wording that a passage in the other language cannot have


def answers(query: str, wording: Wording, evidence: Sequence[Evidence], best_sentence: float | None) -> bool:
    """`best_sentence` is the cross-encoder's highest logit for a single sentence, if it was asked."""
    if (wanted := codes(query)) and not any(wanted & set(terms(item.passage.indexed)) for item in evidence):
        return False  # to the models, KB-4417 and KB-4418 are all but the same
    return any(_enough(query, wording, item, best_sentence) for item in evidence)


def _enough(query: str, wording: Wording, item: Evidence, best_sentence: float | None) -> bool:
    covered = wording.covered(item.passage.indexed)
    logit, cosine = item.signals.get("reranker"), item.signals.get("dense")
    if is_chinese(query) != is_chinese(item.passage.text) and cosine is not None:
        covered = max(covered, _ACROSS_LANGUAGES)
    if best_sentence is not None:
        return (
            max(best_sentence, best_sentence if logit is None else logit) + _WORDING_IN_LOGITS * covered > _ENOUGH_LOGIT
        )
    return covered > _ENOUGH_WORDING_ALONE if cosine is None else covered + cosine > _ENOUGH_WITH_COSINE
