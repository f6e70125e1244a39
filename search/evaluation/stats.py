"""Paired comparison of two configurations on the same queries. `feedback.stats` has what learning needs."""

from collections.abc import Sequence

import numpy as np


def paired_interval(scores: Sequence[float], baseline: Sequence[float]) -> tuple[float, float]:
    """A 95% bootstrap interval for the mean gain over the baseline."""
    from scipy.stats import bootstrap

    gains = np.subtract(scores, baseline)
    if len(gains) == 1:  # too few for SciPy
        return float(gains[0]), float(gains[0])
    result = bootstrap(
        (gains,), np.mean, n_resamples=2000, batch=100, method="percentile", rng=np.random.default_rng(0)
    )
    return float(result.confidence_interval.low), float(result.confidence_interval.high)
