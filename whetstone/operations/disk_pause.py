"""Background work waits while the disk is full. It would only use up the reserve, and fail its jobs.

Nothing is lost by dropping a task: what is due is recorded in the database, and a sweep sends it again.
"""

from typing import Any

from celery.exceptions import Ignore

from whetstone.runtime import disk

_FREE_SPACE = ("operations.tasks.sweep", "operations.tasks.expire", "search.tasks.sweep")


class PauseOnFullDisk:
    """An entry of Celery's `task_annotations`."""

    def annotate(self, task: Any) -> dict[str, Any] | None:
        return None if task.name in _FREE_SPACE else {"before_start": _skip_if_full}

    def annotate_any(self) -> None:
        return None


def _skip_if_full(*_: Any) -> None:
    if disk.is_full():
        raise Ignore
