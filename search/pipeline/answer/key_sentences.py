"""Sentence selection: for each sentence, row and code block of the kept passages, the chance that it is the answer."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from scipy.special import softmax

from search.core.evidence import Evidence
from search.core.glossary import score_pairs
from search.core.query_terms import QueryTerms
from search.core.question import Depth
from search.inference import cache as inference_cache
from search.inference.encoder import Unavailable
from search.pipeline.answer.answerability import unit_score
from search.pipeline.quotes import Quote, quotes_in
from search.pipeline.resources import Resources
from search.pipeline.weights import Instance
from search.text.language import is_chinese
from search.text.values import expected_answer_type, values

_EMBEDDED: dict[Depth, int] = {"fast": 0, "auto": 40, "deep": 80}
_RERANKED: dict[Depth, int] = {"fast": 0, "auto": 8, "deep": 16}
# How far behind the best by its terms, in log-odds, a sentence is still worth embedding.
_REACH: dict[Depth, float] = {"auto": 4.0, "deep": math.inf}
_FEWEST_EMBEDDED = 8
# Log-odds that no training data has: for a passage that the user pinned, raised or called relevant, for one that a
# fix has put first, and for one that is not in the question's language.
_VOUCHED, _CARRIED, _OTHER_LANGUAGE = 10.0, 3.0, -1.0
_SHORT = 25  # width


@dataclass(frozen=True)
class Scored:
    quote: Quote
    instance: Instance
    vouched: bool = False
    other_language: bool = False
    carried: bool = False  # a fix for a similar question has put its passage first
    chance: float = 0.0
    query: str = ""  # in the wording that it was compared with

    @property
    def log_odds(self) -> float:
        chosen = _VOUCHED if self.vouched else _CARRIED if self.carried else 0
        return self.instance.log_odds + chosen + (_OTHER_LANGUAGE if self.other_language else 0)

    def with_features(self, model: str, features: dict[str, float]) -> "Scored":
        return replace(self, instance=Instance(model, {**self.instance.features, **features}, self.instance.learned))


def score_sentences(
    resources: Resources, query: str, evidence: Sequence[Evidence], depth: Depth, is_barred: Callable[[Quote], bool]
) -> list[Scored]:
    """Likeliest first. A cascade: each dearer model reads the best of what the one before it has ranked."""
    scored = [one for one in _by_terms(resources, query, evidence) if not is_barred(one.quote)]
    if scored and _EMBEDDED[depth] and resources.encoder().reads(query):
        try:
            scored = _by_meaning(resources, scored, _EMBEDDED[depth], _REACH[depth])
        except Unavailable:
            return _with_chances(scored)
        if resources.reranker().reads(query):
            scored = _by_reading(resources, scored, _RERANKED[depth])
    return _with_chances(scored)


def _by_terms(resources: Resources, query: str, evidence: Sequence[Evidence]) -> Iterator[Scored]:
    # The user's order counts: each passage takes the score of its place.
    scores = sorted((item.score for item in evidence), reverse=True)
    wanted_type, chinese = expected_answer_type(query), is_chinese(query)
    terms_of = cache(partial(QueryTerms, resources.corpus))
    for item, score in zip(evidence, scores, strict=True):
        passage, quotes = item.passage, quotes_in(item.passage)
        headings = [quote.text for quote in quotes if quote.kind == "heading"]
        body = [quote for quote in quotes if quote.kind != "heading"] or quotes
        for at, quote in enumerate(body):
            before = body[at - 1].text if at and quote.kind != "row" else ""
            worded = resources.glossary.worded_for(query, [quote.text, passage.indexed])
            query_terms = terms_of(worded)
            own = query_terms.coverage(quote.text)
            new_types = {value.kind for value in values(quote.text) if value.text not in query} if wanted_type else ()
            features = {
                "passage_score": score - scores[0],
                "sentence_count": math.log(len(body)),
                "own_coverage": own,
                "near_coverage": query_terms.coverage(quote.text, before, passage.context, *headings),
                # All of a document is about its title, so to name it again is no sign of holding the answer.
                "title_coverage": own
                + query_terms.coverage(passage.title)
                - query_terms.coverage(quote.text, passage.title),
                "answer_type": wanted_type in new_types,
                "opens_section": at == 0 and bool(headings),
                "length": math.log(quote.width),
                "short": quote.width < _SHORT,
                "fragment": not quote.whole,
                "lead_in": quote.is_lead_in,
                "anaphoric": quote.is_anaphoric,
                "code": quote.kind == "code",
            }
            other_language, carried = chinese != is_chinese(passage.indexed), item is evidence[0] and item.carried
            instance = Instance("key_sentence/lexical", features, resources.answer_weights.key_sentence)
            yield Scored(quote, instance, item.vouched, other_language, carried, query=worded)


def _by_meaning(resources: Resources, scored: Sequence[Scored], most: int, reach: float) -> list[Scored]:
    """`scored` is in reading order. What is not embedded gets the lowest similarity."""
    ranked = _best_first(scored)[:most]
    least = ranked[0].log_odds - reach
    chosen = [one for at, one in enumerate(ranked) if at < _FEWEST_EMBEDDED or one.log_odds > least]
    _load_stored_vectors(resources, [one.quote for one in chosen])
    similarities = dict(zip((one.quote for one in chosen), _compare(resources.similarities, chosen), strict=True))
    lowest, rescored = min(similarities.values()), []
    for at, one in enumerate(scored):
        own = similarities.get(one.quote, lowest)
        follows = at and scored[at - 1].quote.passage.id == one.quote.passage.id and one.quote.kind != "row"
        before = similarities.get(scored[at - 1].quote, lowest) if follows else own
        # "It costs 12 euros" and a piece of code take their subject from what is just above them.
        leans = one.quote.is_anaphoric or (follows and scored[at - 1].quote.is_lead_in)
        features = {
            "similarity": own,
            "similarity_before": before,
            "borrowed_similarity": max(0, before - own) if leans else 0,
        }
        rescored.append(one.with_features("key_sentence/dense", features))
    return rescored


def _load_stored_vectors(resources: Resources, quotes: Sequence[Quote]) -> None:
    encoder = resources.encoder()
    if passages := {quote.passage for quote in quotes if not inference_cache.has_text_vector(encoder, quote.text)}:
        inference_cache.keep_text_vectors(encoder, resources.corpus.sentence_vectors(encoder.name, list(passages)))


def _by_reading(resources: Resources, scored: Sequence[Scored], most: int) -> list[Scored]:
    ranked = _best_first(scored)
    scores = _compare(resources.reranker().scores, ranked[:most])
    scores += [min(scores)] * len(ranked[most:])
    return [
        one.with_features("key_sentence/reranked", {"reranker": unit_score(score)})
        for one, score in zip(ranked, scores, strict=True)
    ]


def _compare(score: Callable[[str, Sequence[str]], Iterable[float]], scored: Sequence[Scored]) -> list[float]:
    return score_pairs(score, [one.query for one in scored], [one.quote.text for one in scored])


def _with_chances(scored: Sequence[Scored]) -> list[Scored]:
    ranked = _best_first(scored)
    chances = softmax([one.log_odds for one in ranked]).tolist() if ranked else []
    return [replace(one, chance=chance) for one, chance in zip(ranked, chances, strict=True)]


def _best_first(scored: Sequence[Scored]) -> list[Scored]:
    return sorted(scored, key=lambda one: -one.log_odds)
