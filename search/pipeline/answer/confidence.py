"""Confidence: the chance that an extractive answer holds what was asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from search.core.answer import Confidence
from search.core.evidence import Evidence
from search.core.query_terms import QueryTerms
from search.core.question import Question
from search.core.record import Record
from search.pipeline.answer import answerability
from search.pipeline.answer.key_sentences import Scored
from search.pipeline.weights import Instance

SURE = 0.5
# The model is fitted with as many unrelated questions as related ones, and a wrong refusal costs more than a hedge.
RELATED = 0.12
CHAIN_COVERAGE = 0.6  # of a multi-hop question, by its sources together
_SLACK = 0.15


@dataclass(frozen=True)
class Assessed:
    """It is yielded before the first sentence, so that a stream can open with the hedge."""

    confidence: Confidence

    def apply(self, record: Record, question: Question) -> Record:
        return replace(record, confidence=self.confidence)


def chance_of_answer(
    query: str,
    query_terms: QueryTerms,
    evidence: Sequence[Evidence],
    scored: Sequence[Scored],
    learned: Mapping[str, float],
) -> float:
    """Never much above that of the passages themselves: among few sentences, one stands out whatever is asked."""
    passage = scored[0].quote.passage
    if answerability.missing_codes(query, [passage]) or answerability.names_another(query, query_terms, passage):
        return 0.0
    ceiling = answerability.answerable(query, query_terms, evidence).probability + _SLACK
    return min(ceiling, holds_answer(query, query_terms, evidence, scored)._replace(learned=learned).probability)


def holds_answer(
    query: str, query_terms: QueryTerms, evidence: Sequence[Evidence], scored: Sequence[Scored]
) -> Instance:
    key = scored[0]
    passage, own = key.quote.passage, key.instance.features
    source = next(item for item in evidence if item.passage.id == passage.id)
    rankings = [name for name in ("keyword", "dense", "reranker") if name in source.features]
    features = answerability.answer_features(query, query_terms, evidence) | {
        "missing_entity": bool(answerability.missing_entities(query, [passage])),
        "agreement": sum(_is_first_by(name, source, evidence) for name in rankings),
        "passage_chance": sum(one.chance for one in scored if one.quote.passage.id == passage.id),
        "key_chance": key.chance,
        "key_coverage": own["near_coverage"],
        "key_answer_type": own["answer_type"],
        "key_similarity": own.get("similarity", 0),
        "key_reranker": own.get("reranker", 0),
    }
    return Instance(f"confidence/{answerability.signals(evidence)}", features)


def _is_first_by(feature: str, item: Evidence, evidence: Sequence[Evidence]) -> bool:
    return all(other.features[feature] <= item.features[feature] for other in evidence if feature in other.features)
