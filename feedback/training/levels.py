"""How often the first source is right on held-out feedback: by search alone, with fixes, and with a release."""

from collections.abc import Mapping
from statistics import fmean

import numpy as np

from feedback.models import Release, Training
from feedback.releases import serving
from feedback.schemas.release_config import ReleaseConfig
from feedback.schemas.training_report import Levels
from feedback.training.measures import ScoredQueries
from feedback.training.trainers.candidate import Candidate
from feedback.training.trainers.protocol import TrainingContext

FEWEST_QUESTIONS = 10


def measure(context: TrainingContext, candidate: Candidate | None) -> Levels | None:
    live = context.live
    pools = live.pools if live.config.encoder else context.pools  # a tuned index has seen the others
    plain = ScoredQueries(pools, [np.array(list(pool.scores.values())) for pool in pools]).first_is_right()
    if len(plain) < FEWEST_QUESTIONS:
        return None
    ranker = ReleaseConfig().ranker(context.evaluator.proof.weights)
    with_fixes = ScoredQueries(pools, [ranker.score(pool.features(None)) for pool in pools]).first_is_right()
    weights = {pool.asked.key: pool.asked.stands_for for pool in pools}

    def added(new: Mapping[str, float], old: Mapping[str, float]) -> float:
        keys = [key for key in new if key in old]
        return round(fmean([new[key] - old[key] for key in keys], [weights[key] for key in keys]), 3) if keys else 0.0

    # Few questions are left that live models have not seen, so their gain is the one that they were released on.
    is_testable = len(live.pools) == len(pools)
    return Levels(
        questions=len(plain),
        search=added(plain, dict.fromkeys(plain, 0.0)),
        fixes=added(with_fixes, plain),
        nights=added(live.scored.first_is_right(), with_fixes)
        if is_testable
        else gain_at_release(serving.live(context.evaluator.index)),
        candidate=added(candidate.scored.first_is_right(), with_fixes) if candidate else None,
    )


def gain_at_release(release: Release | None) -> float:
    training = Training.objects.filter(release=release).first() if release else None
    levels = training.report.levels if training else None
    return (levels.candidate or 0.0) if levels else 0.0
