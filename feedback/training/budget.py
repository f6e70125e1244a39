"""A job's time, and the rest that a costly part gets after it has failed to pay."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from feedback.schemas.training_report import Attempt, Report

_RESTS_AFTER = 2  # tries in a row without a gain
_GROWTH = 1.5  # of the feedback, that ends the rest


class OutOfTime(Exception):
    pass


@dataclass(frozen=True)
class Clock:
    seconds: float
    started: float = field(default_factory=time.monotonic)

    @property
    def spent(self) -> float:
        return time.monotonic() - self.started

    @property
    def left(self) -> float:
        return self.seconds - self.spent

    def check(self) -> None:
        if self.left < 0:
            raise OutOfTime


def is_resting(part: str, history: Sequence[Report], questions: int) -> bool:
    """`history` is newest first."""
    failed = [report for attempt, report in _tries(part, history)[:_RESTS_AFTER] if attempt.fate == "no_gain"]
    return len(failed) == _RESTS_AFTER and questions < _GROWTH * failed[0].questions


def _tries(part: str, history: Sequence[Report]) -> list[tuple[Attempt, Report]]:
    return [
        (attempt, report) for report in history for attempt in report.attempts if attempt.part == part and attempt.gain
    ]
