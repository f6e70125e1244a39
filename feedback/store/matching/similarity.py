"""Similarity of words and of short texts, on one scale for all encoders."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from search.core.vectors import Floats
from search.inference import anchors, cache
from search.inference.encoder import Encoder

_UNRELATED_WORDS = {
    False: "river hammer yellow swim tuesday gently uncle bread narrow borrow violin thunder".split(),
    True: "河流 锤子 黄色 游泳 周二 轻轻 叔叔 面包 狭窄 借 提琴 打雷".split(),
}


class Similarity:
    """Cosines, after taking away the mean vector of unrelated texts. Its methods raise Unavailable."""

    def __init__(self, encoder: Encoder, chinese: bool) -> None:
        self.encoder, self._chinese = encoder, chinese

    def word_vectors(self, words: Sequence[str]) -> Floats:
        return self._centred(words, self._mean_word)

    def text_vectors(self, texts: Sequence[str]) -> Floats:
        return self._centred(texts, self._mean_text)

    def of_texts(self, text: str, other: str) -> float:
        one, two = self.text_vectors([text.lower(), other.lower()])
        return float(one @ two)

    def _centred(self, texts: Sequence[str], mean: Floats) -> Floats:
        vectors = self._vectors(texts).reshape(len(texts), len(mean)) - mean
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6)

    def _vectors(self, texts: Sequence[str]) -> Floats:
        cache.prefetch(self.encoder, texts)
        return np.array([cache.vector(self.encoder, text) for text in texts], np.float32)

    @cached_property
    def _mean_word(self) -> Floats:
        return self._vectors(_UNRELATED_WORDS[self._chinese]).mean(0)

    @cached_property
    def _mean_text(self) -> Floats:
        return self._vectors([each.question for each in (anchors.CHINESE if self._chinese else anchors.ENGLISH)]).mean(
            0
        )
