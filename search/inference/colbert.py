"""ONNX inference for ColBERT (Khattab and Zaharia, 2020), which gives a vector for each token of a text."""

import os
from collections.abc import Sequence

import numpy as np

from search.core.vectors import Floats
from search.inference import footprint
from search.inference.runtime import OnnxModel, thread_pool


class ColbertEncoder(OnnxModel):
    """Each result has one unit vector a row."""

    @property
    def dimensions(self) -> int:
        return int(self._config["dimensions"])

    @footprint.measured()
    def query(self, text: str) -> Floats:
        """Query expansion: a short query is filled up with mask tokens, whose vectors count too."""
        ids, expansion = self._ids("query", text), self._config["expansion"]
        if not expansion:
            return self._vectors(ids, [1] * len(ids))
        added = max(0, expansion["length"] - len(ids))
        return self._vectors(ids + [expansion["id"]] * added, [1] * len(ids) + [expansion["attended"]] * added)

    @footprint.measured()
    def passages(self, texts: Sequence[str]) -> list[Floats]:
        """Without the vectors of the tokens that the model skips, which are usually punctuation."""

        def one(text: str) -> Floats:
            ids = self._ids("passage", text)
            return self._vectors(ids, [1] * len(ids))[~np.isin(ids, self._config["skipped"])]

        return list(thread_pool(os.getpid()).map(one, texts))

    def _ids(self, side: str, text: str) -> list[int]:
        frame = self._config[side]
        room = frame["longest"] - len(frame["before"]) - len(frame["after"])
        return [*frame["before"], *self._tokens(text, room).ids, *frame["after"]]

    def _vectors(self, ids: list[int], attended: list[int]) -> Floats:
        feed = {"ids": np.array([ids], np.int64), "attended": np.array([attended], np.int64)}
        return self._session.run(None, feed)[0]


def maxsim(query: Floats, passage: Floats) -> float:
    """The mean, over the query's tokens, of each one's best cosine with a token of the passage."""
    return float((query @ passage.T).max(axis=1).mean())
