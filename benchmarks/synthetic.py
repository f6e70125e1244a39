"""Any number of synthetic passages whose vectors lie as real ones do. `benchmarks.scale --only realism` compares them.

Each is drawn from a Gaussian that is fitted to one real vector's neighbourhood, widened by the covariance of all.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray

from search.core.vectors import Floats
from search.index import dense
from search.models import Index

RUN = 5  # so many passages in a row are related, as those of a document are
_NEIGHBOURS = 16
# Chosen so that passages grown from an eighth of HotpotQA's and MuSiQue's have the neighbours that all of them have.
_TOWARDS_SEED, _LOCAL_SPREAD, _GLOBAL_SPREAD = 0.4, 0.55, 0.7


@dataclass(frozen=True)
class Material:
    """Texts with their vectors."""

    texts: list[str]
    vectors: Floats

    @classmethod
    def of(cls, indexes: Sequence[Index]) -> "Material":
        texts, vectors = list[str](), list[Floats]()
        for index in indexes:
            rows = dict(index.passages.order_by("pk").values_list("pk", "text"))
            stored = dense.vectors(index, list(rows))
            texts += rows.values()
            vectors += [stored[pk] for pk in rows]
        return cls(texts, np.stack(vectors))

    def shortened(self, words: int) -> "Material":
        """The vectors stay those of the whole texts."""
        return Material([" ".join(text.split()[:words]) for text in self.texts], self.vectors)

    def sample(self, size: int) -> "Material":
        rows = np.random.default_rng(0).permutation(len(self.texts))[:size]
        return Material([self.texts[at] for at in rows], self.vectors[rows])

    def endless(self) -> Iterator[tuple[str, Floats]]:
        """These in shuffled runs, then synthetic ones. Such a text is half its seed's and half a neighbour's."""
        chance, (size, dimensions) = np.random.default_rng(0), self.vectors.shape
        for start in chance.permutation(range(0, size, RUN)):
            yield from zip(self.texts[start : start + RUN], self.vectors[start : start + RUN], strict=True)
        neighbours, _ = nearest(self.vectors, self.vectors, _NEIGHBOURS + 1)
        spread = np.linalg.cholesky(np.cov(self.vectors.T) + 1e-6 * np.eye(dimensions)).T.astype(np.float32)
        words = [text.split() for text in self.texts]
        for _ in count():
            seeds = chance.integers(size, size=200).repeat(RUN)
            around = self.vectors[neighbours[seeds, 1:]]
            centres, mixes = around.mean(axis=1), chance.standard_normal((len(seeds), 1, around.shape[1]), np.float32)
            vectors = centres + _TOWARDS_SEED * (self.vectors[seeds] - centres)
            vectors += _LOCAL_SPREAD / around.shape[1] ** 0.5 * (mixes @ (around - centres[:, None]))[:, 0]
            vectors += _GLOBAL_SPREAD * chance.standard_normal(vectors.shape, np.float32) @ spread
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
            others = neighbours[seeds, chance.integers(1, neighbours.shape[1], size=len(seeds))]
            for seed, other, vector in zip(seeds, others, vectors, strict=True):
                head, tail = words[seed], words[other]
                yield " ".join([*head[: (len(head) + 1) // 2], *tail[len(tail) // 2 :]]), vector


def nearest(queries: Floats, vectors: Floats, most: int) -> tuple[NDArray[np.intp], Floats]:
    """For each query, the rows and the cosines of its nearest vectors, best first."""
    rows, cosines, most = [], [], min(most, len(vectors))
    for start in range(0, len(queries), 256):
        products = queries[start : start + 256] @ vectors.T
        best = np.argpartition(-products, most - 1, axis=1)[:, :most]
        rows.append(np.take_along_axis(best, np.argsort(-np.take_along_axis(products, best, 1)), 1))
        cosines.append(np.take_along_axis(products, rows[-1], 1))
    return np.concatenate(rows), np.concatenate(cosines)


def intrinsic_dimension(cosines: Floats) -> float:
    """The median local intrinsic dimension, by maximum likelihood (Amsaleg et al., 2015), given `nearest` cosines."""
    distances = np.sqrt((2 - 2 * cosines).clip(1e-6))
    return float(np.median(-1 / np.log(distances[:, :-1] / distances[:, -1:]).mean(axis=1).clip(max=-1e-6)))
