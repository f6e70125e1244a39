"""Answerability: whether the evidence is related to the question, whether it answers it, and what it lacks."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from search.core.conversation import own_words
from search.core.evidence import Evidence, Strength
from search.core.passage import Passage
from search.core.query_terms import QueryTerms
from search.core.record import Record
from search.inference.runtime import ANSWERING_SCORE, UNRELATED_SCORE
from search.pipeline.calibration import Calibration
from search.pipeline.weights import Instance, Signals
from search.text.language import HAN, is_chinese, width
from search.text.names import names, phrases, years
from search.text.stopwords import CHINESE_QUESTION_WORDS
from search.text.terms import codes, terms
from search.text.values import is_question

NEAREST = 3  # passages that are shown in place of an answer
_STRONG = 1.0  # log-odds
_NOTHING = -99.0
_MAX_LEAD = 1.5
_MIN_STRAY = 0.2  # as in a handbook of some hundred passages
_MAX_MISSING = 5
_VAGUE = frozenset("get got go goes do make take soon after before back need want".split())
_NO_TOPIC = _VAGUE.union("instead now already still also away don doesn didn isn aren wasn won couldn shouldn".split())
_SAYS_NOTHING = re.compile("|".join(CHINESE_QUESTION_WORDS) + "|[的了是在有和与我你能]|多久|可以")


def with_standing(ranked: Sequence[Evidence], stray: float) -> list[Evidence]:
    """Note how the passages stand out, which cannot be told from the kept ones alone.

    `lead` is the best one's, over any other document's. `salience` is the similarity beyond a stray match's.
    """
    noted: list[Evidence] = []
    for item in ranked:
        standing = {"salience": item.features["dense"] - stray} if "dense" in item.features else {}
        if not noted:
            rivals = (other.score for other in ranked if other.passage.document != item.passage.document)
            standing["lead"] = item.score - next(rivals, ranked[-1].score)
        noted.append(replace(item, features=item.features | standing))
    return noted


def signals(evidence: Sequence[Evidence]) -> Signals:
    if not any("dense" in item.features for item in evidence):
        return "lexical"
    return "reranked" if any("reranker" in item.features for item in evidence) else "dense"


def features(query: str, query_terms: QueryTerms, evidence: Sequence[Evidence]) -> dict[str, float]:
    """Of a question and its best few passages, of which there is at least one."""

    def highest(name: str, default: float = 0.0) -> float:
        return max((item.features[name] for item in evidence if name in item.features), default=default)

    passages = [item.passage for item in evidence]
    coverage = max(query_terms.coverage(passage.indexed) for passage in passages)
    return {
        "bias": 1,
        "similarity": highest("dense"),
        "salience": highest("salience", highest("dense") - Calibration().stray),  # which older runs did not store
        "reranker": unit_score(highest("reranker", UNRELATED_SCORE)),
        "lead": min(highest("lead"), _MAX_LEAD),
        "coverage": coverage,
        "missing_entity": bool(missing_entities(query, passages[:1])),
        "question_length": math.log(10 + width(query)),
        "chinese": is_chinese(query),
    }


def answer_features(query: str, query_terms: QueryTerms, evidence: Sequence[Evidence]) -> dict[str, float]:
    """Among a few passages, any on the question's subject stands out. That shows it is related, not that it answers."""
    found = features(query, query_terms, evidence)
    return found | {"salience": min(found["salience"], found["similarity"] - _MIN_STRAY)}


def unit_score(score: float) -> float:
    """A reranker's score, with 0 for an unrelated text and 1 for a typical answer."""
    return (score - UNRELATED_SCORE) / (ANSWERING_SCORE - UNRELATED_SCORE)


def related(query: str, query_terms: QueryTerms, evidence: Sequence[Evidence]) -> Instance:
    """Whether the question is on a subject of the collection at all."""
    known_terms = {"known_terms": query_terms.coverage(query)}
    return Instance(f"related/{signals(evidence)}", features(query, query_terms, evidence) | known_terms)


def answerable(query: str, query_terms: QueryTerms, evidence: Sequence[Evidence]) -> Instance:
    """Whether one of the passages holds the answer."""
    return Instance(f"answerable/{signals(evidence)}", answer_features(query, query_terms, evidence))


def margin(query: str, query_terms: QueryTerms, evidence: Sequence[Evidence]) -> float:
    """The log-odds that the passages answer."""
    if not evidence or missing_codes(query, [item.passage for item in evidence]):
        return _NOTHING
    return answerable(query, query_terms, evidence).log_odds


def strength(query: str, query_terms: QueryTerms, evidence: Sequence[Evidence]) -> Strength:
    return "strong" if margin(query, query_terms, evidence) > _STRONG else "weak"


def missing_codes(query: str, passages: Sequence[Passage]) -> bool:
    """To the models, KB-4417 and KB-4418 are all but the same."""
    wanted = codes(query)
    return bool(wanted) and wanted.isdisjoint(_terms_of(passages))


def missing_entities(query: str, passages: Sequence[Passage]) -> list[str]:
    """Names and years of the question that the passages lack: the answer may be about another place or time."""
    if not (asked := years(query)) and not names(query):
        return []
    present = _terms_of(passages)
    asked += names(query) if is_chinese(query) == is_chinese(_text_of(passages)) else []
    return [name for name in dict.fromkeys(asked) if present.isdisjoint(codes(name) or terms(name.split()[-1]))]


def unknown_modifiers(query: str, query_terms: QueryTerms) -> list[str]:
    """Words that no document has, and that narrow the next one, as “sick” does in “sick leave”."""
    pairs = (pair for phrase in phrases(query) for pair in pairwise(phrase.split())) if is_question(query) else ()
    known = query_terms.weights.keys()
    narrowing = ((a, b) for a, b in pairs if a.islower() and b.islower() and a not in _VAGUE and terms(b)[0] in known)
    return [f"{a} {b}" for a, b in narrowing if terms(a)[0] not in known and not a.endswith(("ed", "s", "ly"))]


def names_another(query: str, query_terms: QueryTerms, passage: Passage) -> bool:
    """Whether the passage has a name where the question has a word that no document has: “the oslo office”."""
    nouns = (phrase.split()[1] for phrase in unknown_modifiers(query, query_terms))
    named = (rf"\b[Tt]he [A-Z][a-z]+ {re.escape(noun)}\b" for noun in nouns)
    return any(re.search(phrase, passage.text) for phrase in named)


def unanswered_phrases(record: Record) -> list[str]:
    """Of a run that found no answer or only a closest match, what its nearest passages do not speak of."""
    nearest = [item.passage for item in record.evidence or () if not item.deleted][:NEAREST]
    if not record.plan:
        return []
    if record.abstained:
        return missing_phrases(record.plan.standalone, nearest)
    is_quoted = bool(record.sentences) and all(sentence.origin == "source" for sentence in record.sentences)
    if record.confidence == "high" or not is_quoted or record.sentences[0].kind == "row":
        return []
    return missing_phrases(own_words(record.plan.standalone), [*nearest, *record.cited])


def missing_phrases(query: str, passages: Sequence[Passage]) -> list[str]:
    """The stretches of the question that none of the passages has."""
    if not passages or is_chinese(query) != is_chinese(_text_of(passages)):
        return []
    present = _terms_of(passages)
    absent = phrases(query, lambda word: word.lower() not in _NO_TOPIC and not present >= set(terms(word)))
    for run in re.findall(f"[{HAN}]+", _SAYS_NOTHING.sub(" ", query)):
        held = {place for at in range(len(run) - 1) if run[at : at + 2] in present for place in (at, at + 1)}
        absent += re.findall(r"\S{2,}", "".join(" " if at in held else char for at, char in enumerate(run)))
    return list(dict.fromkeys(absent))[:_MAX_MISSING]


def _terms_of(passages: Sequence[Passage]) -> set[str]:
    return {term for passage in passages for text in (passage.source, passage.indexed) for term in terms(text)}


def _text_of(passages: Sequence[Passage]) -> str:
    return "\n".join(f"{passage.source}\n{passage.indexed}" for passage in passages)
