"""Answerability: whether the evidence answers the question, and what it lacks. Thresholds are from training splits."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from search.core.evidence import Evidence, Strength
from search.core.passage import Passage
from search.core.query_terms import QueryTerms
from search.core.record import Record
from search.text.language import HAN, is_chinese
from search.text.names import names, phrases, years
from search.text.stopwords import CHINESE_QUESTION_WORDS
from search.text.terms import codes, terms
from search.text.values import is_question

# In the cross-encoder's logits.
_COVERAGE_WEIGHT, _SENTENCE_DISCOUNT = 8.0, 2.0
_OFF_TOPIC_COSINE, _OFF_TOPIC_SLOPE = 0.3, 15.0
_LEAD_SLOPE, _MAX_LEAD, _UNMENTIONED = 4.5, 1.2, 1.0
_THRESHOLD, _THRESHOLD_IF_NOT_ASKING = 5.0, -1.5  # keywords or a claim want passages on a subject, and no one fact
_CHINESE_OFFSET = 2.0  # the multilingual cross-encoder is more generous
_STRONG = 2.0  # beyond enough
# Without the cross-encoder.
_MIN_WITH_COSINE, _MIN_COVERAGE_ALONE, _LOGIT_SCALE = 0.75, 0.4, 10.0
_CROSS_LINGUAL = 0.6  # times the cosine, stands for the term coverage that the other language cannot share
NEAREST = 3  # passages that are shown in place of an answer
_NOTHING = -99.0
_MAX_MISSING = 5
_VAGUE = frozenset("get got go goes do make take soon after before back need want".split())
_SAYS_NOTHING = re.compile("|".join(CHINESE_QUESTION_WORDS) + "|[的了是在有和与我你能]|多久|可以")


def with_lead(ranked: Sequence[Evidence]) -> list[Evidence]:
    """The best passage notes how far it is ahead of any other document: one that stands out is seldom a near miss."""
    if not ranked:
        return []
    best, *others = ranked
    runner_up = next((item.score for item in others if item.passage.document != best.passage.document), 0.0)
    return [replace(best, features=best.features | {"lead": best.score - runner_up}), *others]


def margin(query: str, query_terms: QueryTerms, evidence: Sequence[Evidence], sentences: Mapping[int, float]) -> float:
    """Positive if it answers. `sentences` has the cross-encoder's highest logit for one sentence, by passage."""
    if (wanted := codes(query)) and not any(wanted & set(terms(item.passage.indexed)) for item in evidence):
        return _NOTHING  # to the models, KB-4417 and KB-4418 are all but the same
    was_reranked = bool(sentences) or any("reranker" in item.features for item in evidence)
    margins = [_NOTHING]
    for item in evidence:
        covered, cosine = query_terms.coverage(item.passage.indexed), item.features.get("dense")
        cross_lingual = cosine is not None and is_chinese(query) != is_chinese(item.passage.text)
        if cross_lingual:
            covered = max(covered, _CROSS_LINGUAL * (cosine or 0))
        if not was_reranked:
            least = _MIN_COVERAGE_ALONE if cosine is None else _MIN_WITH_COSINE - cosine
            margins.append(_LOGIT_SCALE * (covered - least))
            continue
        logit = max(
            item.features.get("reranker", _NOTHING), sentences.get(item.passage.id, _NOTHING) - _SENTENCE_DISCOUNT
        )
        off_topic = 0 if cosine is None else _OFF_TOPIC_SLOPE * max(0, _OFF_TOPIC_COSINE - cosine)
        score = logit + _COVERAGE_WEIGHT * covered - off_topic
        if is_question(query) and not cross_lingual:
            lead = _LEAD_SLOPE * min(item.features.get("lead", 0), _MAX_LEAD)
            score -= _CHINESE_OFFSET if is_chinese(query) else 0
            penalty = _UNMENTIONED if missing_entities(query, [item.passage]) else 0
            margins.append(score + lead - penalty - _THRESHOLD)
        else:
            margins.append(score - _THRESHOLD_IF_NOT_ASKING)
    return max(margins)


def strength(query: str, query_terms: QueryTerms, evidence: Sequence[Evidence]) -> Strength:
    return "strong" if margin(query, query_terms, evidence, {}) > _STRONG else "weak"


def missing_entities(query: str, passages: Sequence[Passage]) -> list[str]:
    """Names and years of the question that the passages lack: the answer may be about another place or time."""
    text = _text_of(passages)
    present = set(terms(text))
    asked = years(query) + (names(query) if is_chinese(query) == is_chinese(text) else [])
    return [name for name in dict.fromkeys(asked) if present.isdisjoint(terms(name.split()[-1]))]


def unknown_modifiers(query: str, query_terms: QueryTerms) -> list[str]:
    """Words that no document has, and that narrow the next one, as “sick” does in “sick leave”."""
    pairs = (pair for phrase in phrases(query) for pair in pairwise(phrase.split())) if is_question(query) else ()
    known = query_terms.weights.keys()
    narrowing = ((a, b) for a, b in pairs if a.islower() and b.islower() and a not in _VAGUE and terms(b)[0] in known)
    return [f"{a} {b}" for a, b in narrowing if terms(a)[0] not in known and not a.endswith(("ed", "s", "ly"))]


def unanswered_phrases(record: Record) -> list[str]:
    """Of a run that found no answer, what its nearest passages do not speak of."""
    nearest = [item.passage for item in record.evidence or () if not item.deleted][:NEAREST]
    return missing_phrases(record.plan.standalone, nearest) if record.abstained and record.plan else []


def missing_phrases(query: str, passages: Sequence[Passage]) -> list[str]:
    """The stretches of the question that none of the passages has."""
    text = _text_of(passages)
    if not passages or is_chinese(query) != is_chinese(text):
        return []
    present = set(terms(text))
    absent = phrases(query, lambda word: word.lower() not in _VAGUE and not present >= set(terms(word)))
    for run in re.findall(f"[{HAN}]+", _SAYS_NOTHING.sub(" ", query)):
        held = {place for at in range(len(run) - 1) if run[at : at + 2] in present for place in (at, at + 1)}
        absent += re.findall(r"\S{2,}", "".join(" " if at in held else char for at, char in enumerate(run)))
    return list(dict.fromkeys(absent))[:_MAX_MISSING]


def _text_of(passages: Sequence[Passage]) -> str:
    return "\n".join(f"{passage.source}\n{passage.indexed}" for passage in passages)
