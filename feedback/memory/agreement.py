"""Inter-annotator agreement: the trust that each voter earns from how often others agree with them.

Agreement with the ranking is no part of it, since people correct the ranking just where they disagree with it.
"""

from collections import defaultdict
from collections.abc import Mapping

from feedback.memory.judgments import JudgmentSet
from feedback.memory.trust import with_agents
from feedback.stats import Beta

_COMPARABLE = 0.5  # the likeness of two questions on which people should agree
_CHANCE, _USUAL = 0.5, 0.8  # shares of agreement, for no trust and for all that the role allows
_PRIOR_VOTES = 5
_ROUNDS = 3


def earned_trust(judgments: JudgmentSet, most: Mapping[int, float]) -> dict[int, float]:
    """Each round weighs a disagreement by the last round's trust, so one hostile voter cannot drag the others down."""
    ceilings = {voter: ceiling for voter, ceiling in most.items() if voter > 0}
    met: dict[tuple[int, int], list[bool]] = defaultdict(list)
    people = [judged for judged in judgments.ballots if judged.voter > 0] if len(ceilings) > 1 else []
    for judged in people:
        for passage, judgment in judged.marks.items():
            views = {
                voter: value
                for voter, similarity, value in sorted(judgments.others(judged, passage), key=lambda vote: vote[1])
                if judgment.value and voter != judged.voter and similarity.whole >= _COMPARABLE
            }
            for voter, value in views.items():
                met[judged.voter, voter].append((value > 0) == (judgment.value > 0))
    trust = dict(ceilings)
    for _ in range(_ROUNDS):
        agreement = dict.fromkeys(ceilings, Beta.prior(_USUAL, _PRIOR_VOTES))
        for (voter, other), outcomes in met.items():
            # The owner never loses trust. No one judge weighs without limit.
            if voter in ceilings and ceilings[voter] < 1:
                weight = trust.get(other, 0) / max(1, len(outcomes) / (4 * _PRIOR_VOTES))
                agreement[voter] = agreement[voter].update(weight * sum(outcomes), weight * len(outcomes))
        standing = {voter: (agreement[voter].mean - _CHANCE) / (_USUAL - _CHANCE) for voter in ceilings}
        trust = {voter: round(ceilings[voter] * min(1, max(0, standing[voter])), 3) for voter in ceilings}
    return with_agents(trust, most)
