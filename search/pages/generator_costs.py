"""What the local model costs on this machine, for an owner who is choosing a level."""

import time
from dataclasses import dataclass
from functools import cache
from statistics import median

import numpy as np
from django.conf import settings

from search.models import Collection

MEASURED = "google/flan-t5-small"
# Its seconds on one core that multiplies 1 GFLOP/s: to write an answer, to teach from one, and to learn from one.
# Training was timed with passages of about 700 characters, on two cores.
_WRITING, _TEACHING, _LEARNING = 30, 100, 200
# The seconds of each minute that searches and exams leave for that. Where both learn, each part has half the time.
_FOR_TEACHING, _FOR_LEARNING = 22, 16
_LATEST = 20


@dataclass(frozen=True)
class Costs:
    """The estimates are None for another model than the measured one."""

    minutes: int  # more, each night
    answer_seconds: float | None
    is_timed: bool  # those seconds are from this collection's own answers
    taught: int | None  # answers that a night has time for
    learned: int | None


def estimate(collection: Collection, model: str) -> Costs:
    latest = collection.runs.filter(pk__in=collection.runs.order_by("-created").values("pk")[: 10 * _LATEST])
    own = latest.filter(record_data__trace__model=model, parent=None).order_by("-created")
    timed = [ms for ms in own.values_list("record_data__timings_ms__answer", flat=True)[:_LATEST] if ms]
    minutes, known = settings.WHETSTONE_TRAIN_MINUTES, model == MEASURED
    seconds = median(timed) / 1000 if timed else _WRITING / gigaflops() if known else None
    rates = (_FOR_TEACHING / _TEACHING, _FOR_LEARNING / _LEARNING)
    taught, learned = (max(10, int(round(rate * minutes * gigaflops(), -1))) for rate in rates)
    return Costs(minutes, seconds, bool(timed), taught if known else None, learned if known else None)


@cache
def gigaflops() -> float:
    """The best of a few matrix products, which take milliseconds."""
    matrix, taken = np.ones((512, 512), np.float32), []
    for _ in range(8):
        started = time.perf_counter()
        matrix @ matrix
        taken.append(time.perf_counter() - started)
    return 2 * 512**3 / min(taken) / 1e9
