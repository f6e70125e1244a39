"""Similarity of words and of short texts, on one scale for all encoders."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from search.core.vectors import Floats
from search.inference import anchors, cache
from search.inference.encoder import Encoder

_UNRELATED_WORDS = {
    False: "river hammer yellow swim tuesday gently uncle bread narrow borrow violin thunder".split(),
    True: "河流 锤子 黄色 游泳 周二 轻轻 叔叔 面包 狭窄 借 提琴 打雷".split(),
}
# For each, the mean vector tells how much a word is of that kind.
_PROTOTYPES = {
    False: {
        "act": "provide receive include obtain require happen stored covered",
        "aspect": "price limit duration location policy procedure amount deadline",
        "talk": "wondering explain please tell curious question know exactly",
        "thing": "server laptop gateway database payroll dashboard insurance warehouse",
        "name": "falcon aurora maple orion zendesk lisbon nimbus kafka",
    },
    True: {
        "act": "提供 得到 包括 位于 需要 发生 放在 完成",
        "aspect": "价格 上限 时长 位置 规定 步骤 数量 期限",
        "talk": "请问 解释 麻烦 告诉 好奇 问题 知道 到底",
        "thing": "服务器 电脑 网关 数据库 补贴 平台 保险 仓库",
        "name": "猎鹰 极光 枫叶 星辰 钉钉 杭州 青云 麒麟",
    },
}


class _Landmarks(NamedTuple):
    mean_word: Floats
    mean_text: Floats
    prototypes: Floats


_landmarks: dict[tuple[str, bool], _Landmarks] = {}  # by encoder and language


class Similarity:
    """Cosines, after taking away the mean vector of unrelated texts. Its methods raise Unavailable."""

    def __init__(self, encoder: Encoder, chinese: bool) -> None:
        self.encoder, self._chinese = encoder, chinese

    def word_vectors(self, words: Sequence[str]) -> Floats:
        return self._centred(words, self._known.mean_word)

    def text_vectors(self, texts: Sequence[str]) -> Floats:
        return self._centred(texts, self._known.mean_text)

    def of_texts(self, text: str, other: str) -> float:
        one, two = self.text_vectors([text.lower(), other.lower()])
        return float(one @ two)

    def kinds(self, vectors: Floats) -> list[dict[str, float]]:
        """Of each word vector, its cosine with each prototype."""
        rows = (vectors @ self._known.prototypes.T).tolist()
        return [dict(zip(_PROTOTYPES[self._chinese], row, strict=True)) for row in rows]

    def _centred(self, texts: Sequence[str], mean: Floats) -> Floats:
        vectors = self._vectors(texts).reshape(len(texts), len(mean)) - mean
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6)

    def _vectors(self, texts: Sequence[str]) -> Floats:
        cache.prefetch(self.encoder, texts)
        return np.array([cache.vector(self.encoder, text) for text in texts], np.float32)

    @cached_property
    def _known(self) -> _Landmarks:
        if (key := (self.encoder.name, self._chinese)) not in _landmarks:
            questions = [each.question for each in (anchors.CHINESE if self._chinese else anchors.ENGLISH)]
            mean = self._vectors(_UNRELATED_WORDS[self._chinese]).mean(0)
            kinds = np.array([self._centred(own.split(), mean).mean(0) for own in _PROTOTYPES[self._chinese].values()])
            kinds /= np.linalg.norm(kinds, axis=1, keepdims=True).clip(1e-6)
            _landmarks[key] = _Landmarks(mean, self._vectors(questions).mean(0), kinds)
        return _landmarks[key]
