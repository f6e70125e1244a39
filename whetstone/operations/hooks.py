"""Signal receivers, by which runs, tasks and the start of a command reach this app."""

import logging
import time
from contextlib import ExitStack, suppress
from typing import Any

from celery import signals as celery
from django.db import DatabaseError, connection

from search import signals, tracing
from search.models import Run
from whetstone.http import load_shedding
from whetstone.operations.metrics import totals
from whetstone.runtime import preparation

runs, tasks = logging.getLogger("operations.runs"), logging.getLogger("operations.tasks")

_QUICK = 0.25  # seconds; a sweep that finds nothing is no news
_under_way: dict[str, tuple[float, ExitStack]] = {}


def connect() -> None:
    signals.run_ended.connect(_run_ended)
    load_shedding.refused.connect(_refused)
    preparation.schema_ready.connect(_schema_ready)
    celery.task_prerun.connect(_task_started)
    celery.task_postrun.connect(_task_ended)
    celery.setup_logging.connect(_leave_logging_alone)


def _run_ended(run: Run, **_: Any) -> None:
    if run.origin_id:  # its federated run is counted
        return
    kind, timings = "edit" if run.parent_id else "search", run.record.timings_ms
    outcome = "failed" if run.status == Run.Status.FAILED else "abstained" if run.record.abstained else "answered"
    totals.RUNS.add(kind, run.depth, outcome)
    for stage, ms in timings.items():
        totals.STAGE_SECONDS.observe(ms / 1000, stage)
    about = {"run_id": run.pk, "parent_id": run.parent_id, "collection_id": run.collection_id, "user_id": run.user_id}
    facts = about | {"depth": run.depth, "release": run.release, "outcome": outcome, "timings_ms": dict(timings)}
    runs.info("run", extra={"facts": facts})


def _refused(**_: Any) -> None:
    totals.REFUSED.add()


def _schema_ready(**_: Any) -> None:
    from whetstone.operations.backups import (
        carry_over,  # it imports every app, and a worker's start has no need of that
    )

    carry_over.finish_restore()


def _task_started(task_id: str, task: Any, **_: Any) -> None:
    stack = ExitStack()
    stack.enter_context(tracing.bound(task=task.name, task_id=task_id))
    _under_way[task_id] = time.monotonic(), stack


def _task_ended(task_id: str, task: Any, state: str | None, **_: Any) -> None:
    started, stack = _under_way.pop(task_id)
    if state == "IGNORED":  # it waits for disk space
        stack.close()
        return
    seconds, outcome = time.monotonic() - started, "done" if state == "SUCCESS" else "failed"
    with stack:
        totals.TASKS.add(task.name, outcome)
        totals.TASK_SECONDS.add(task.name, amount=seconds)
        if seconds > _QUICK or outcome == "failed":
            tasks.info("task", extra={"facts": {"outcome": outcome, "ms": round(1000 * seconds)}})
    with suppress(DatabaseError):
        totals.flush()
    connection.close()


def _leave_logging_alone(**_: Any) -> None:
    """Celery sets up no handlers of its own once this signal has a receiver."""
