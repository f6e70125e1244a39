"""How far fixes and thumbs-up lift their passages for questions that are similar, but may not be the same.

An earlier question is a second description of its passage. It counts where it is nearer to the question than the
passage itself, than any other passage, and than the questions that were answered well from elsewhere.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

from feedback.memory.similarity import ramp
from search.core.passage import Passage
from search.core.query_terms import QueryTerms
from search.core.question import Filters
from search.core.vectors import Floats
from search.pipeline.resources import Resources
from search.pipeline.weights import Instance
from search.text.terms import terms

_RIVALS = 3  # passages


class Exemplar(NamedTuple):
    """An earlier question that a passage answers."""

    question: str
    vector: Floats
    passage: Passage
    corrected: bool  # someone had to choose the passage. Otherwise the search found it, and they approved
    trust: float = 1.0


def lifts(resources: Resources, question: str, exemplars: Sequence[Exemplar]) -> dict[int, float]:
    """By passage, in units of the search's score. Raises Unavailable."""
    lifted = {pk: Instance("carry", row).log_odds for pk, row in features(resources, question, exemplars).items()}
    return {pk: round(lift, 4) for pk, lift in lifted.items() if lift > 0}


def features(resources: Resources, question: str, exemplars: Sequence[Exemplar]) -> dict[int, dict[str, float]]:
    """By passage, each feature's highest value among its exemplars."""
    corpus, calibrated, vector = resources.corpus, resources.calibration.similarity, resources.vector(question)
    vectors, asked = corpus.vectors([one.passage.id for one in exemplars]), QueryTerms(corpus, question)
    rivals = [calibrated(cosine) for cosine in corpus.nearest(vector, Filters(), _RIVALS).values()] or [0.0]
    near = [(calibrated(float(vector @ one.vector)), one) for one in exemplars if one.passage.id in vectors]
    near.sort(key=lambda pair: -pair[0])
    rows: dict[int, dict[str, float]] = defaultdict(dict)
    for place, (similarity, one) in enumerate(near):
        pk = one.passage.id
        direct, grounding = (calibrated(float(vectors[pk] @ other)) for other in (vector, one.vector))
        elsewhere = next((value for value, other in near if other.passage.id != pk), 0.0)
        values = {
            "similar": ramp(similarity, 0.3),
            "close": ramp(similarity, 0.5),
            "nearest": ramp(similarity, 0.3) if place == 0 else 0,
            "gain": similarity - direct,
            "salience": similarity - fmean(rivals),
            "lead": similarity - max(elsewhere, *rivals),
            # What the question would gain if the passage's vector were moved half way to the exemplar's.
            "shift": (direct + similarity) / math.sqrt(2 + 2 * grounding) - direct,
            "new_terms": asked.matched_idf(_terms(one.question) - _terms(one.passage.indexed)) / asked.idf_sum,
        }
        for name, value in values.items():
            feature = f"{'corrected' if one.corrected else 'confirmed'}_{name}"
            rows[pk][feature] = max(rows[pk].get(feature, 0), one.trust * value)
    return rows


@lru_cache(2_000)
def _terms(text: str) -> frozenset[str]:
    return frozenset(terms(text))
