"""Spherical mini-batch k-means (Sculley, 2010). Its memory does not grow with the number of vectors."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from search.core.vectors import Floats


def fit(seeds: Floats, batches: Iterable[Floats]) -> Floats:
    """Each centroid is the mean of its seed and of the vectors that were nearest to it when they came."""
    sums, counts = seeds.copy(), np.ones(len(seeds), np.float32)
    for batch in batches:
        nearest = assign(batch, sums)
        np.add.at(sums, nearest, batch)
        np.add.at(counts, nearest, 1)
    return sums / counts[:, None]


def assign(vectors: Floats, centroids: Floats) -> NDArray[np.intp]:
    """For each vector, the row of the centroid that has the highest cosine with it."""
    products = vectors @ centroids.T
    products /= np.sqrt(np.einsum("ij,ij->i", centroids, centroids)).clip(1e-9)
    return np.asarray(products.argmax(axis=1))
