"""A user's agent as its page, its route and its export show it."""

from functools import cached_property
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone
from pydantic import Field

from agents import actions
from agents.models import Review
from agents.profile import describe
from agents.review import trust
from feedback.models import AgentWeight
from search import access
from search.core.edits import STAGES, Stage
from search.replies import Reply, Timestamp


class Ground(Reply):
    run: UUID
    question: str
    created: Timestamp
    what: str


class Belief(Reply):
    key: str
    sentence: str
    state: str = Field(description="`noted`, `hunch` or `denied`; or `firm` or `pinned`, which change searches.")
    evidence: list[Ground]


class Agreement(Reply):
    agreed: int
    judged: int


class StageTrust(Reply):
    stage: Stage
    level: trust.Level
    all: Agreement
    sure: Agreement = Field(description="Of 90% confidence or more.")
    overturning: Agreement = Field(description="Sure, and against the answer.")
    could_apply: bool


class AgentSummary:
    def __init__(self, user: User) -> None:
        self.user, self.agent = user, actions.current(user)

    @cached_property
    def statements(self) -> list[describe.BeliefDescription]:
        return describe.statements(self.user, self.agent)

    @property
    def stages(self) -> list[StageTrust]:
        record = trust.TrackRecord(self.agent)
        return [_stage_trust(record, stage) for stage in STAGES]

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
            "beliefs": [_belief(statement).as_json() for statement in self.statements],
            "trust": [stage.as_json() for stage in self.stages],
            "weights": {proxy.collection.slug: proxy.weight for proxy in self.weights},
            "calls": self.calls,
        }


def _stage_trust(record: trust.TrackRecord, stage: Stage) -> StageTrust:
    every, sure, hard = (Agreement(agreed=sum(outcomes), judged=len(outcomes)) for outcomes in record.outcomes(stage))
    level, could_apply = record.level(stage), record.could_apply(stage)
    return StageTrust(stage=stage, level=level, all=every, sure=sure, overturning=hard, could_apply=could_apply)


def _belief(statement: describe.BeliefDescription) -> Belief:
    evidence = [
        Ground(run=review.run_id, question=review.run.question, created=review.created, what=what)
        for review, what in statement.evidence
    ]
    return Belief.from_object(statement, key=statement.belief.key, evidence=evidence)
