"""Whether the evidence answers the question at all. The thresholds refuse about one answerable question in fifty."""

from collections.abc import Mapping, Sequence

from search.pipeline.types import Evidence, Passage
from search.pipeline.wording import Wording
from search.text.language import is_chinese
from search.text.names import names, years
from search.text.terms import codes, terms

# In the cross-encoder's logits.
_ALL_WORDING, _SENTENCE_DISCOUNT, _ENOUGH = 8.0, 2.0, -1.5
_OFF_TOPIC_COSINE, _OFF_TOPIC_SLOPE = 0.3, 15.0
# Without the cross-encoder.
_ENOUGH_WITH_COSINE, _ENOUGH_WORDING_ALONE = 0.75, 0.4
_ACROSS_LANGUAGES = 0.6  # times the cosine, stands for the wording that the other language cannot share


def answers(query: str, wording: Wording, evidence: Sequence[Evidence], sentences: Mapping[int, float]) -> bool:
    """`sentences` has the cross-encoder's highest logit for a single sentence, by passage, where it was asked."""
    if (wanted := codes(query)) and not any(wanted & set(terms(item.passage.indexed)) for item in evidence):
        return False  # to the models, KB-4417 and KB-4418 are all but the same
    for item in evidence:
        covered, cosine = wording.covered(item.passage.indexed), item.signals.get("dense")
        if cosine is not None and is_chinese(query) != is_chinese(item.passage.text):
            covered = max(covered, _ACROSS_LANGUAGES * cosine)
        if sentences:
            logit = max(item.signals.get("reranker", -99), sentences.get(item.passage.id, -99) - _SENTENCE_DISCOUNT)
            off_topic = 0 if cosine is None else _OFF_TOPIC_SLOPE * max(0, _OFF_TOPIC_COSINE - cosine)
            enough = logit + _ALL_WORDING * covered - off_topic > _ENOUGH
        else:
            enough = covered > _ENOUGH_WORDING_ALONE if cosine is None else covered + cosine > _ENOUGH_WITH_COSINE
        if enough:
            return True
    return False


def unmentioned(query: str, passages: Sequence[Passage]) -> list[str]:
    """Names and years of the question that the passages lack: the answer may be about another place or time."""
    text = "\n".join(f"{passage.source}\n{passage.indexed}" for passage in passages)
    present = set(terms(text))
    asked = years(query) + (names(query) if is_chinese(query) == is_chinese(text) else [])
    return [name for name in dict.fromkeys(asked) if present.isdisjoint(terms(name))]
