"""How far fixes and thumbs-up lift their passages for questions that are similar, but may not be the same.

An earlier question is a second description of its passage. It counts where it describes the question better than the
passage itself does, than other passages do, and than the questions that were answered well from elsewhere.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

import numpy as np

from search.core.passage import Passage
from search.core.query_terms import QueryTerms
from search.core.question import Filters
from search.core.vectors import Floats
from search.pipeline.resources import Resources
from search.pipeline.weights import Instance
from search.text.terms import terms

_RIVALS = 3  # passages
_DEGREE, _RIDGE = 3, 0.1  # of the kernel, and its penalty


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
    """By passage. All its features count as much as its most trusted exemplar does."""
    corpus, calibrated, vector = resources.corpus, resources.calibration.similarity, resources.vector(question)
    rivals, asked = corpus.nearest(vector, Filters(), _RIVALS), QueryTerms(corpus, question)
    vectors = corpus.vectors(list({*rivals, *(one.passage.id for one in exemplars)}))
    exemplars = [one for one in exemplars if one.trust and one.passage.id in vectors]
    by_passage = {pk: [one for one in exemplars if one.passage.id == pk] for pk in vectors}
    moved = {pk: calibrated(float(_moved(vectors[pk], own) @ vector)) for pk, own in by_passage.items()}
    shares = _shares(resources, vector, vectors, exemplars)
    background = fmean([calibrated(cosine) for cosine in rivals.values()] or [0.0])
    rows = {}
    for pk, own in by_passage.items():
        if not own:
            continue
        new_terms = (_terms(one.question) - _terms(one.passage.indexed) for one in own)
        values = {
            "bias": 1,
            "corrected": any(one.corrected for one in own),
            "shift": moved[pk] - calibrated(float(vectors[pk] @ vector)),
            "lead": moved[pk] - max((moved[other] for other in moved if other != pk), default=0),
            "share": shares[pk],
            "salience": max(0, *(calibrated(float(one.vector @ vector)) - background for one in own)),
            "new_terms": max(map(asked.matched_idf, new_terms)) / asked.idf_sum,
        }
        rows[pk] = {name: max(one.trust for one in own) * value for name, value in values.items()}
    return rows


def _moved(vector: Floats, exemplars: Sequence[Exemplar]) -> Floats:
    """A passage's vector plus those of its questions, at length 1."""
    total = vector + sum(one.trust * one.vector for one in exemplars)
    return total / np.linalg.norm(total)


def _shares(
    resources: Resources, question: Floats, passages: Mapping[int, Floats], exemplars: Sequence[Exemplar]
) -> dict[int, float]:
    """Kernel ridge regression: how much of the question each passage explains, together with its exemplars."""
    owners = [*passages, *(one.passage.id for one in exemplars)]
    points = np.array([*passages.values(), *(one.vector for one in exemplars), question])
    kernel = np.maximum(0, resources.calibration.similarity(points @ points.T)) ** _DEGREE
    # The penalty is the variance of a point's label, so a doubted exemplar bends the fit less.
    penalties = [_RIDGE] * len(passages) + [_RIDGE + 1 / one.trust - 1 for one in exemplars]
    shares: defaultdict[int, float] = defaultdict(float)
    for pk, share in zip(owners, np.linalg.solve(kernel[:-1, :-1] + np.diag(penalties), kernel[-1, :-1]), strict=True):
        shares[pk] += float(share)
    return shares


@lru_cache(2_000)
def _terms(text: str) -> frozenset[str]:
    return frozenset(terms(text))
