import numpy as np
import pytest

from search.index import kmeans


def test_each_centroid_is_the_mean_of_what_came_to_it():
    seeds = np.array([[1, 0], [0, 1]], np.float32)
    batches = [np.array([[0.8, 0.6]], np.float32), np.array([[0.6, 0], [-0.6, 0.8]], np.float32)]
    assert kmeans.fit(seeds, batches) == pytest.approx(np.array([[0.8, 0.2], [-0.3, 0.9]]))


def test_a_vector_is_assigned_by_angle_and_not_by_length():
    centroids = np.array([[5, 0], [0, 0], [0.1, 0.1]], np.float32)
    assert kmeans.assign(np.array([[1, 0.1], [0.7, 0.7]], np.float32), centroids).tolist() == [0, 2]
