"""Score calibration: how far to trust the encoder on a collection, measured with no labels.

Short stretches of the collection's own text serve as probes, each with a known right passage. An encoder that finds
them is worth listening to; one that cannot tell the passages apart (another language, near-duplicates) is not.
"""

import random
from dataclasses import dataclass

import numpy as np

from search.core.corpus import Corpus
from search.core.passage import Passage
from search.core.question import Filters
from search.inference.encoder import Encoder
from search.pipeline.quotes import quotes_in
from search.text.language import width

PROBES = 128
_PROBE_WIDTH, _NEIGHBOURS = 70, 100
_USUAL_MRR, _USUAL_SHARPNESS, _PRIOR_PROBES = 0.5, 28.0, 8
_WEIGHT_AT_FULL_MRR = 3.7


@dataclass(frozen=True)
class Calibration:
    found: float = _USUAL_MRR  # the mean reciprocal rank of the probes' own passages
    sharpness: float = _USUAL_SHARPNESS  # log-odds for each unit of cosine: some encoders use a narrow range

    @property
    def dense_weight(self) -> float:
        return _WEIGHT_AT_FULL_MRR * self.found * self.sharpness / _USUAL_SHARPNESS


def measure(corpus: Corpus, encoder: Encoder) -> Calibration:
    probes = {passage.id: text for passage in corpus.passages(corpus.sample(PROBES)) if (text := _probe(passage))}
    leads = []
    for passage, vector in zip(probes, encoder.queries(list(probes.values())), strict=True):
        cosines = corpus.nearest(vector, Filters(), _NEIGHBOURS) | corpus.similarities(vector, [passage])
        if (own := cosines.pop(passage, None)) is not None:
            leads.append([cosine - own for cosine in cosines.values()])
    return fit(leads)


def fit(leads: list[list[float]]) -> Calibration:
    """For each probe, by how much each other passage's cosine exceeds that of its own. Few probes move it little."""
    reciprocal_ranks = sum(1 / (1 + sum(lead > 0 for lead in row)) for row in leads)
    mrr = (reciprocal_ranks + _PRIOR_PROBES * _USUAL_MRR) / (len(leads) + _PRIOR_PROBES)
    tried = _USUAL_SHARPNESS * np.geomspace(1 / 4, 8, 41)
    loss = _PRIOR_PROBES * np.log(tried / _USUAL_SHARPNESS) ** 2
    for row in leads:  # the softmax loss of the probe's own passage
        loss += np.logaddexp.reduce(np.outer(tried, [0, *row]), axis=1)
    return Calibration(round(mrr, 3), round(float(tried[loss.argmin()]), 1))


def _probe(passage: Passage) -> str:
    chance = random.Random(passage.text)
    long_enough = [quote.text for quote in quotes_in(passage) if quote.width >= _PROBE_WIDTH / 2]
    if not long_enough:
        return ""
    text = chance.choice(long_enough)
    length = len(text) * _PROBE_WIDTH // width(text)
    start = chance.randrange(max(1, len(text) - length))
    end = start + length
    if text.count(" ") > len(text) / 15:  # whole words
        start, end = text.rfind(" ", 0, start + 1) + 1, (text + " ").find(" ", min(end, len(text)))
    return text[start:end]
