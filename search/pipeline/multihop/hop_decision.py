"""Whether to hop: a logistic model of what the best passage leaves open, and of the strength of the best link from it.

`python -m benchmarks.hops` fits it.
"""

import math

from search.core.passage import Passage
from search.core.query_terms import QueryTerms
from search.pipeline import titles
from search.pipeline.multihop.bridge_scoring import shared_opening
from search.pipeline.multihop.plan_state import PlanState
from search.pipeline.quotes import quotes_in
from search.pipeline.weights import WEIGHTS, Instance
from search.text.language import is_chinese
from search.text.names import names
from search.text.terms import query_terms, terms
from search.text.values import fold_text

MODEL = "hop"
CONSIDERED = 20  # of a search's passages
_TERMS_A_CHINESE_WORD = 5
_LOGIT_A_WORD = 1.5  # a question earns so much by its length, and more only by being answered
_MIN_CHINESE_NAME = 3  # characters


def features(state: PlanState, step: str) -> dict[str, float] | None:
    """All but the link's. None if nothing was found, or no other passage has a word that the best one lacks."""
    corpus, ranked = state.corpus, state.usable(step)[:CONSIDERED]
    if not ranked:
        return None
    query = state.glossary.for_evidence(state.query(step), ranked)
    held = set(terms(ranked[0].passage.indexed))
    if not (open_terms := QueryTerms(corpus, query).weights.keys() - held):
        return None
    logit = max(item.features.get("reranker", 0) for item in ranked)
    words = len(query_terms(query)) / (_TERMS_A_CHINESE_WORD if is_chinese(query) else 1)
    met = (own for name in _names(query, ranked[0].passage) if held >= set(own := terms(name)))
    return {
        "bias": 1,
        "title_named": max(titles.named(corpus, fold_text(query), item.passage) for item in ranked),
        "name_met": max((titles.rarity(corpus, name) for name in met), default=0),
        "open_terms": titles.rarity(corpus, open_terms),
        "answered": max(0, logit / words - _LOGIT_A_WORD),
    }


def strength_needed(state: PlanState, step: str) -> float:
    """The strength of link at which a hop from the step is as likely to be wanted as not."""
    if (known := features(state, step)) is None:
        return math.inf
    return -Instance(MODEL, known).log_odds / WEIGHTS[MODEL]["link"]


def _names(query: str, passage: Passage) -> list[str]:
    openings = (shared_opening(quote.text, query) for quote in quotes_in(passage) if is_chinese(query))
    return names(query) + [name for name in openings if len(name) >= _MIN_CHINESE_NAME and is_chinese(name)]
