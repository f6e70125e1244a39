"""Insights for owners: at which stage answers fail, on which questions, and what the documents lack."""

import datetime
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Max, Min, Q, QuerySet, Sum
from django.db.models.functions import Lower, TruncDate
from django.utils import timezone

from feedback.memory.validation import MemoryWeights
from feedback.models import Case, Memory
from search.core.edits import STAGES
from search.models import Collection

SPANS = {14: 1, 91: 7, 364: 28}  # days looked back, and days in each period
_LISTED = 15


@dataclass(frozen=True)
class Period:
    start: datetime.date
    plan: int
    evidence: int
    answer: int

    @property
    def total(self) -> int:
        return self.plan + self.evidence + self.answer


@dataclass(frozen=True)
class QuestionStats:
    question: str
    times: int
    corrections: int
    thumbs_down: int
    stage: str  # the one most often at fault
    last: datetime.datetime


@dataclass(frozen=True)
class Insights:
    days: int
    totals: dict[str, int]
    periods: list[Period]
    worst: list[QuestionStats]
    unanswered: list[QuestionStats]
    unsure: list[QuestionStats]
    memory: MemoryWeights


def compute_insights(collection: Collection, days: int) -> Insights:
    first = timezone.localdate() - datetime.timedelta(days - 1)
    cases = Case.objects.filter(collection=collection, created__date__gte=first)
    blamed, width = cases.exclude(stage=""), SPANS[days]
    counts: Counter[tuple[int, str]] = Counter()
    for day, stage, count in blamed.values_list(TruncDate("created"), "stage").annotate(Count("pk")):
        counts[(day - first).days // width, stage] += count
    periods = [
        Period(first + datetime.timedelta(at * width), *(counts[at, stage] for stage in STAGES))
        for at in range(days // width)
    ]
    return Insights(
        days=days,
        totals={stage: sum(getattr(period, stage) for period in periods) for stage in STAGES},
        periods=periods,
        worst=_by_question(cases.filter(~Q(stage="") | Q(disliked=True))),
        unanswered=_by_question(cases.filter(unanswered=True)),
        unsure=_by_question(cases.filter(unsure=True)),
        memory=MemoryWeights(
            **Memory.objects.filter(collection=collection).values_list("proof", flat=True).first() or {}
        ),
    )


def _most_blamed(row: Mapping[str, Any]) -> str:
    return max(("", *STAGES), key=lambda stage: row.get(stage, 0))


def _by_question(cases: QuerySet[Case]) -> list[QuestionStats]:
    """Those that troubled most people first."""
    rows = cases.values(key=Lower("question")).annotate(
        text=Min("question"),
        people=Count("user", distinct=True) + Count("visitor", distinct=True, filter=Q(user=None)),
        times=Count("pk"),
        edits=Sum("corrections"),
        down=Count("pk", filter=Q(disliked=True)),
        last=Max("created"),
        **{stage: Count("pk", filter=Q(stage=stage)) for stage in STAGES},
    )
    return [
        QuestionStats(
            row["text"],
            row["times"],
            row["edits"],
            row["down"],
            _most_blamed(row),
            row["last"],
        )
        for row in rows.order_by("-people", "-times", "-down", "-edits", "-last")[:_LISTED]
    ]
