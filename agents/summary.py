"""A user's agent as its page, its route and its export show it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone

from agents import actions
from agents.models import Review
from agents.profile import describe
from agents.review import trust
from feedback.models import AgentWeight
from search import access
from search.core.edits import STAGES


@dataclass(frozen=True)
class Stage:
    stage: str
    level: trust.Level
    all: dict[str, int]  # how many proposals were `judged`, and `agreed` with
    sure: dict[str, int]
    overturning: dict[str, int]
    could_apply: bool


class AgentSummary:
    def __init__(self, user: User) -> None:
        self.user, self.agent = user, actions.current(user)

    @cached_property
    def statements(self) -> list[describe.BeliefDescription]:
        return describe.statements(self.user, self.agent)

    @property
    def stages(self) -> list[Stage]:
        record = trust.TrackRecord(self.agent)
        stages = []
        for stage in STAGES:
            every, sure, hard = (
                {"agreed": sum(outcomes), "judged": len(outcomes)} for outcomes in record.outcomes(stage)
            )
            stages.append(Stage(stage, record.level(stage), every, sure, hard, record.could_apply(stage)))
        return stages

    @property
    def weights(self) -> QuerySet[AgentWeight]:
        own = AgentWeight.objects.filter(user=self.user, collection__in=access.collections(self.user))
        return own.select_related("collection").order_by("collection__name")

    @property
    def reviews(self) -> QuerySet[Review]:
        own = Review.objects.filter(user=self.user, collection__in=access.collections(self.user))
        return own.select_related("run").defer("sheet_data", "run__record_data")

    @property
    def calls(self) -> dict[str, int]:
        today = self.agent.calls if self.agent.day == timezone.localdate() else 0
        return {"today": today, "budget": settings.WHETSTONE_AGENT_CALLS}

    def as_json(self) -> dict[str, Any]:
        return {
            "enabled": self.agent.enabled,
            "may_apply": self.agent.may_apply,
            "beliefs": [_statement(statement) for statement in self.statements],
            "trust": [vars(stage) for stage in self.stages],
            "weights": {agent_weight.collection.slug: agent_weight.weight for agent_weight in self.weights},
            "calls": self.calls,
        }


def _statement(stated: describe.BeliefDescription) -> dict[str, Any]:
    evidence = [
        {
            "run": str(review.run_id),
            "question": review.run.question,
            "created": review.created.isoformat(),
            "what": what,
        }
        for review, what in stated.evidence
    ]
    return {"key": stated.belief.key, "sentence": stated.sentence, "state": stated.state, "evidence": evidence}
