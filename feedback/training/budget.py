"""A job's time, and which of the costly parts get it: those that paid before, and then those not yet tried."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from feedback.schemas.release_config import MODELS, Part
from feedback.schemas.training_report import Report

FEWEST_QUESTIONS: dict[Part, int] = {"list_model": 100, "query_encoder": 100, "cross_encoder": 200, "encoder": 1_000}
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


def in_order(history: Sequence[Report]) -> list[Part]:
    """By the gain for each second of their last tries. `history` is newest first."""

    def paid(part: Part) -> tuple[float, bool]:
        tries = [each for report in history for each in report.attempts if each.part == part and each.gain][:3]
        gained = sum(each.gain.mean for each in tries if each.gain and each.fate == "used")
        return gained / max(1, sum(each.seconds for each in tries)), not tries

    return sorted(MODELS, key=paid, reverse=True)


def is_resting(part: Part, history: Sequence[Report], questions: int) -> bool:
    tries = [(each, report) for report in history for each in report.attempts if each.part == part and each.gain]
    failed = [report for each, report in tries[:_RESTS_AFTER] if each.fate == "no_gain"]
    return len(failed) == _RESTS_AFTER and questions < _GROWTH * failed[0].questions
