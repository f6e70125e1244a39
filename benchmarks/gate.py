"""How often the release gate passes a ranking of known worth, in simulation.

    python -m benchmarks.gate [--questions N] [--trials N]

Each question has one right passage among ten, which a simulated member judges with slips. A ranking's scores are the
truth plus noise. A candidate shares most of the live ranking's noise, and its signal is set to give the stated change
in nDCG@10.
"""

import argparse
import os
from statistics import fmean

import django
import numpy as np

from feedback.stats import Array

GAINS = (0.02, 0.0, -0.01)
_LISTED, _SIGNAL = 10, 2.0
_POPULATION = 200_000  # questions, over which a true gain is taken
_MISSED, _WRONG = 0.10, 0.02
# The correlation of their noise, and whether the candidate has embedded the passages anew.
_CANDIDATES = {"New weights": (0.97, False), "A query encoder": (0.9, False), "A whole encoder": (0.9, True)}


def rankings(chance: np.random.Generator, questions: int, signal: float, shared: float) -> tuple[Array, Array]:
    """The candidate's scores and the live release's. Each question's right passage is its first."""
    right, (noise, own) = np.eye(_LISTED)[0], chance.normal(size=(2, questions, _LISTED))
    return signal * right + shared * noise + np.sqrt(1 - shared**2) * own, _SIGNAL * right + noise


def signal_for(gain: float) -> float:
    from scipy.optimize import brentq

    def ndcg(signal: float) -> float:
        scores, _ = rankings(np.random.default_rng(0), _POPULATION, signal, 1.0)
        return float(np.mean(1 / np.log2(2 + (scores > scores[:, :1]).sum(1))))

    return float(brentq(lambda signal: ndcg(signal) - ndcg(_SIGNAL) - gain, 1, 3, xtol=1e-3))


def passes(
    seed: int, questions: int, signal: float, shared: float, reembedded: bool = False, at_random: bool = False
) -> bool:
    from feedback.training import gate
    from feedback.training.dataset import Judgments, TrainingQuery
    from feedback.training.measures import ScoredQueries
    from feedback.training.replay import Candidates

    chance, ids, pools = np.random.default_rng(seed), list(range(_LISTED)), []
    liking = np.full(_LISTED, 0.5) if at_random else np.r_[1 - _MISSED, np.full(_LISTED - 1, _WRONG)]
    for at in range(questions):
        values = dict(enumerate((chance.random(_LISTED) < liking).astype(float).tolist()))
        query = TrainingQuery(str(at), "", [Judgments("judged", values, 1.0, (), dict.fromkeys(ids, 0))])
        pools.append(Candidates(query, ids, ids, {}, np.zeros(0, np.float32), novelty=float(at % 2)))
    none = ScoredQueries([], [])
    new, old = (ScoredQueries(pools, list(scores)) for scores in rankings(chance, questions, signal, shared))
    candidate = gate.EvalSets(new, none, none, "tuned" if reembedded else "")
    return gate.judge(candidate, gate.EvalSets(old, none, none)).verdict == "better"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--questions", type=int, default=200)
    parser.add_argument("--trials", type=int, default=300)
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "whetstone.settings"
    django.setup()
    cases = [(f"{gain:+.2f}", signal_for(gain), False) for gain in GAINS] + [("Labels at random", _SIGNAL, True)]
    print("| True gain | " + " | ".join(_CANDIDATES) + " |")
    for name, signal, at_random in cases:
        shares = (
            fmean(
                passes(seed, options.questions, signal, shared, reembedded, at_random) for seed in range(options.trials)
            )
            for shared, reembedded in _CANDIDATES.values()
        )
        print(f"| {name} | " + " | ".join(f"{share:.3f}" for share in shares) + " |", flush=True)


if __name__ == "__main__":
    main()
