"""How far an agent may go, stage by stage, from how often its user has agreed with it. Old verdicts fade."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from django.db.models import QuerySet

from agents.models import Agent, Proposal
from agents.profile import learning
from feedback.memory.trust import UNMEASURED
from feedback.models import AgentWeight
from feedback.stats import Beta
from search.models import Collection

Level = Literal["observe", "suggest", "apply"]

LIKELY, SURE = 0.6, 0.9  # the confidence at which it proposes, and at which it may act alone
_TO_SUGGEST, _TO_APPLY, _TO_OVERTURN = 0.5, 0.8, 0.6  # agreement, at its lower bound
_HALF_LIFE = 30  # verdicts
_LATEST = 300
_PRIOR = 4  # verdicts that a first guess is worth
_PEERS = 15  # and the record of other members' agents, which work in the same way


class Verdict(NamedTuple):
    stage: str
    matters: bool
    confidence: float
    agreed: bool


@dataclass(frozen=True)
class AgreementCounts:
    agreed: float = 0
    judged: float = 0

    @classmethod
    def from_verdicts(cls, verdicts: Sequence[bool]) -> "AgreementCounts":
        """Newest first."""
        weights = [0.5 ** (at / _HALF_LIFE) for at in range(len(verdicts))]
        return cls(sum(weight for weight, agreed in zip(weights, verdicts, strict=True) if agreed), sum(weights))

    def share(self, prior: float, worth: float = _PRIOR) -> float:
        return Beta.prior(prior, worth).update(self.agreed, self.judged).mean

    def lower_bound(self) -> float:
        """One standard deviation below the mean of the Beta distribution."""
        estimate = Beta().update(self.agreed, self.judged)
        return estimate.mean - estimate.deviation


class TrackRecord:
    """The verdicts that a user has given on their agent's proposals, in so many words or by their own edits."""

    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        judged = _judged_proposals().filter(review__user=agent.pk, confidence__gte=LIKELY)
        self.verdicts = [Verdict(*row) for row in judged.values_list(*Verdict._fields)[:_LATEST]]

    def level(self, stage: str) -> Level:
        if AgreementCounts.from_verdicts(self.outcomes(stage)[0]).lower_bound() < _TO_SUGGEST:
            return "observe"
        return "apply" if self._agent.may_apply and self.could_apply(stage) else "suggest"

    def could_apply(self, stage: str) -> bool:
        """By its sure proposals, and again by those of them that go against the answer, which are rarer and harder."""
        _, sure, hard = map(AgreementCounts.from_verdicts, self.outcomes(stage))
        return sure.lower_bound() >= _TO_APPLY and hard.lower_bound() >= _TO_OVERTURN

    def outcomes(self, stage: str) -> list[list[bool]]:
        """The verdicts on all its proposals, on the sure ones, and on the sure ones that go against the answer."""
        own = [verdict for verdict in self.verdicts if verdict.stage == stage]
        sure = [verdict for verdict in own if verdict.confidence >= SURE]
        return [
            [verdict.agreed for verdict in some]
            for some in (own, sure, [verdict for verdict in sure if verdict.matters])
        ]

    def confidence(self, rule: str, prior: float) -> float:
        """That the user agrees with this rule's next proposal."""
        return _latest(_judged_proposals().filter(review__user=self._agent.pk, rule=rule)).share(prior)


def update_agent_weight(agent: Agent, collection: Collection) -> None:
    """Set how much its labels count there: 0 if it agrees half the time, and 1 if always.

    Until its own user has judged some, the other members' agents stand in for it.
    """
    judged = _judged_proposals().filter(stage="evidence", confidence__gte=LIKELY)
    others = judged.filter(review__collection=collection, review__user__in=learning.trusted_members(collection))
    accuracy = (1 + UNMEASURED) / 2
    for some, worth in (
        (others.exclude(review__user=agent.pk), _PRIOR),
        (judged.filter(review__user=agent.pk), _PEERS),
    ):
        accuracy = _latest(some).share(accuracy, worth)
    weight = round(max(0, 2 * accuracy - 1), 2) if agent.enabled else 0.0
    row = AgentWeight(collection=collection, user_id=agent.pk, weight=weight)
    AgentWeight.objects.bulk_create(
        [row], update_conflicts=True, unique_fields=["collection", "user"], update_fields=["weight"]
    )


def _judged_proposals() -> QuerySet[Proposal]:
    return Proposal.objects.filter(agreed__isnull=False).order_by("-pk")


def _latest(judged: QuerySet[Proposal]) -> AgreementCounts:
    return AgreementCounts.from_verdicts([bool(agreed) for agreed in judged.values_list("agreed", flat=True)[:_LATEST]])
