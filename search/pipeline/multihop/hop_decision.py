"""Whether to hop: a logistic model of what the best passage leaves open, and of the strength of the best link from it.

`python -m benchmarks.hops` fits it.
"""

import math

from search.core.query_terms import QueryTerms
from search.pipeline import titles
from search.pipeline.multihop.plan_state import PlanState
from search.pipeline.weights import WEIGHTS, Instance
from search.text.language import is_chinese
from search.text.names import names
from search.text.terms import query_terms, terms
from search.text.values import fold_text

MODEL = "hop"
CONSIDERED = 20  # of a search's passages
_TERMS_A_CHINESE_WORD = 5


def features(state: PlanState, step: str) -> dict[str, float] | None:
    """All but the link's. None if nothing was found, or the best passage has every word."""
    corpus, query, ranked = state.corpus, state.query(step), state.usable(step)[:CONSIDERED]
    held, asked = set(terms(ranked[0].passage.indexed)) if ranked else set(), query_terms(query)
    if not ranked or held >= set(asked):
        return None
    logit = max(item.features.get("reranker", 0) for item in ranked)
    words = len(asked) / (_TERMS_A_CHINESE_WORD if is_chinese(query) else 1)
    met = (own for name in names(query) if held >= set(own := terms(name)))
    return {
        "bias": 1,
        "title_named": max(titles.named(corpus, fold_text(query), item.passage) for item in ranked),
        "name_met": max((titles.rarity(corpus, name) for name in met), default=0),
        "open_terms": titles.rarity(corpus, QueryTerms(corpus, query).weights.keys() - held),
        # A long question earns a high logit by its length, and a short one only by being answered.
        "answered": max(0, logit / words - 1),
    }


def strength_needed(state: PlanState, step: str) -> float:
    """The strength of link at which a hop from the step is as likely to be wanted as not."""
    if (known := features(state, step)) is None:
        return math.inf
    return -Instance(MODEL, known).log_odds / WEIGHTS[MODEL]["link"]
