"""Near-duplicate detection: resemblance and containment over word shingles (Broder, 1997)."""

import re
import zlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Shingles = NDArray[np.uint32]  # hashes, ascending and distinct

_SAMPLED_FROM = 2048  # shingles; a shorter text keeps them all
_SAMPLED_SHARE = 1 / 8
_WORDS_IN_SHINGLE = 4
_CJK = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"  # fixed, since the hashes are stored
_WORD = re.compile(rf"[{_CJK}]|[^\W{_CJK}]+")


def shingles(text: str) -> Shingles:
    """Letter case, punctuation and line breaks make no difference. A Chinese character counts as a word."""
    words = _WORD.findall(text.casefold()) or [text]
    starts = range(max(1, len(words) - _WORDS_IN_SHINGLE + 1))
    hashes = (zlib.crc32(" ".join(words[start : start + _WORDS_IN_SHINGLE]).encode()) for start in starts)
    return np.unique(np.fromiter(hashes, np.uint32))


def sample(whole: Shingles) -> Shingles:
    """The lowest hashes. Every text's sample is drawn alike, so that samples can be compared."""
    return whole[: max(_SAMPLED_FROM, int(_SAMPLED_SHARE * len(whole)))]


@dataclass(frozen=True)
class Overlap:
    shared: int
    resemblance: float  # the share of the two texts together that both have
    containment: float  # the share of the smaller one that the other has too


def overlap(sampled: Shingles, whole: Shingles, ignored: Shingles | None = None) -> Overlap:
    """Between a text of which only a sample is known and a whole one. `ignored` bears on all but the resemblance."""
    if len(sampled) >= _SAMPLED_FROM:
        whole = whole[whole <= sampled[-1]]
    common = np.intersect1d(sampled, whole, assume_unique=True)
    resemblance = len(common) / (len(sampled) + len(whole) - len(common))
    if ignored is not None:
        sampled, common = (np.setdiff1d(part, ignored, assume_unique=True) for part in (sampled, common))
    containment = len(common) / min(len(sampled), len(whole)) if len(common) else 0
    return Overlap(len(common), resemblance, containment)
