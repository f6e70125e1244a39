"""Score calibration: what an encoder's cosines mean on a collection, measured with no labels.

The anchor questions are on other subjects, so they show what an unrelated question scores. Short stretches of the
collection's own text are probes with a known right passage. An encoder that cannot find even those (another language,
near-duplicates) is not worth listening to.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median
from typing import TypeVar

from search.core.corpus import Corpus
from search.core.passage import Passage
from search.core.question import Filters
from search.core.vectors import Floats
from search.inference import anchors
from search.inference.encoder import Encoder
from search.pipeline.quotes import quotes_in
from search.text.language import is_chinese, width

Cosine = TypeVar("Cosine", float, Floats)

PROBES = 128
_PROBE_WIDTH, _NEIGHBOURS = 70, 100
_SOUND_MRR, _PRIOR_PROBES = 0.4, 8
_HIGHEST_FLOOR = 0.98  # above it, differences between cosines are mostly rounding


@dataclass(frozen=True)
class Calibration:
    found: float = _SOUND_MRR  # the mean reciprocal rank of the probes' own passages
    floor: float = 0.0  # the mean cosine of an unrelated question and a passage: 0 for some encoders, 0.7 for others
    stray: float = 0.15  # the similarity of an unrelated question to its nearest passage

    @property
    def trust(self) -> float:
        """In the encoder, from 0 to 1."""
        return min(1.0, self.found / _SOUND_MRR)

    def similarity(self, cosine: Cosine) -> Cosine:
        """On one scale for all encoders: 0 for unrelated texts, and 1 for the same text."""
        return (cosine - self.floor) / (1 - self.floor)


def measure(corpus: Corpus, encoder: Encoder) -> Calibration:
    sample = corpus.passages(corpus.sample(PROBES))
    if not sample:
        return Calibration()
    chinese = encoder.multilingual and 2 * sum(is_chinese(passage.text) for passage in sample) > len(sample)
    unrelated = encoder.queries([anchor.question for anchor in (anchors.CHINESE if chinese else anchors.ENGLISH)])
    vectors = corpus.vectors([passage.id for passage in sample]).values()
    floor = min(_HIGHEST_FLOOR, fmean([float((unrelated @ vector).mean()) for vector in vectors] or [0]))
    nearest = median(max(corpus.nearest(vector, Filters(), 1).values(), default=floor) for vector in unrelated)
    stray = Calibration(floor=floor).similarity(nearest)
    return Calibration(round(_probe_mrr(corpus, encoder, sample), 3), round(floor, 3), round(stray, 3))


def _probe_mrr(corpus: Corpus, encoder: Encoder, sample: Sequence[Passage]) -> float:
    """Smoothed, so that a few probes move it little."""
    probes = {passage.id: text for passage in sample if (text := _probe(passage))}
    reciprocal_ranks = []
    for passage, vector in zip(probes, encoder.queries(list(probes.values())), strict=True):
        cosines = corpus.nearest(vector, Filters(), _NEIGHBOURS) | corpus.similarities(vector, [passage])
        if passage in cosines:
            reciprocal_ranks.append(1 / sum(cosine >= cosines[passage] for cosine in cosines.values()))
    return (sum(reciprocal_ranks) + _PRIOR_PROBES * _SOUND_MRR) / (len(reciprocal_ranks) + _PRIOR_PROBES)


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
