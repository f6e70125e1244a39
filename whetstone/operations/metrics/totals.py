"""Counters and histograms. A process counts in memory, and adds its counts to the database every few seconds."""

import json
import math
import threading
import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate

from django.db import DatabaseError, connection
from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.utils import floatToGoString

from whetstone.operations.models import Sample

Series = Mapping[tuple[str, ...], float]

BOUNDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, math.inf)
_ADD = """
INSERT INTO operations_sample (name, labels, value) SELECT * FROM unnest(%s::text[], %s::jsonb[], %s::float[])
ON CONFLICT (name, labels) DO UPDATE SET value = operations_sample.value + excluded.value
"""
_unflushed: defaultdict[tuple[str, tuple[str, ...]], float] = defaultdict(float)
_lock = threading.Lock()


@dataclass(frozen=True)
class Counter:
    name: str
    help: str
    labels: tuple[str, ...]

    def add(self, *labels: str, amount: float = 1) -> None:
        with _lock:
            _unflushed[self.name, labels] += amount

    def family(self, series: Series) -> Metric:
        family = CounterMetricFamily(self.name, self.help, labels=self.labels)
        for labels, value in (series or ({} if self.labels else {(): 0})).items():
            family.add_metric(labels, value)
        return family


class Histogram(Counter):
    def observe(self, seconds: float, *labels: str) -> None:
        self.add(*labels, floatToGoString(next(bound for bound in BOUNDS if seconds <= bound)))
        self.add(*labels, "sum", amount=seconds)

    def family(self, series: Series) -> Metric:
        family = HistogramMetricFamily(self.name, self.help, labels=self.labels)
        bounds = list(map(floatToGoString, BOUNDS))
        for labels in sorted({key[:-1] for key in series}):
            counts = accumulate(series.get((*labels, bound), 0) for bound in bounds)
            family.add_metric(labels, list(zip(bounds, counts, strict=True)), series.get((*labels, "sum"), 0))
        return family


@dataclass(frozen=True)
class Moment:
    name: str
    help: str

    def mark(self) -> None:
        now = [Sample(name=self.name, value=time.time())]
        Sample.objects.bulk_create(
            now, update_conflicts=True, unique_fields=["name", "labels"], update_fields=["value"]
        )

    def last(self) -> float:
        """As a Unix time; 0 for never."""
        return Sample.objects.filter(name=self.name).values_list("value", flat=True).first() or 0


REQUESTS = Counter("whetstone_http_requests", "Requests answered.", ("route", "method", "status"))
REQUEST_SECONDS = Histogram("whetstone_http_request_seconds", "Time until a response starts.", ("route",))
REFUSED = Counter("whetstone_http_refused", "Requests that overload turned away.", ())
RUNS = Counter("whetstone_runs", "Searches and edits that have ended.", ("kind", "depth", "outcome"))
STAGE_SECONDS = Histogram("whetstone_run_stage_seconds", "Time in each stage of a run.", ("stage",))
TASKS = Counter("whetstone_tasks", "Background tasks that have ended.", ("task", "outcome"))
TASK_SECONDS = Counter("whetstone_task_seconds", "Time spent in background tasks.", ("task",))
COUNTED = (REQUESTS, REQUEST_SECONDS, REFUSED, RUNS, STAGE_SECONDS, TASKS, TASK_SECONDS)

SWEEP = Moment("whetstone_last_sweep_timestamp_seconds", "When a worker last did the scheduler's 15-second sweep.")
BACKUP = Moment("whetstone_last_backup_timestamp_seconds", "When `whetstone backup` last succeeded.")


def flush() -> None:
    """Counts that cannot be written now are kept for the next time."""
    with _lock:
        taken = sorted(_unflushed.items())  # all processes lock the rows in one order
        _unflushed.clear()
    if not taken:
        return
    columns = zip(*((name, json.dumps(labels), value) for (name, labels), value in taken), strict=True)
    try:
        with connection.cursor() as cursor:
            cursor.execute(_ADD, list(map(list, columns)))
    except DatabaseError:
        with _lock:
            for key, value in taken:
                _unflushed[key] += value
        raise
