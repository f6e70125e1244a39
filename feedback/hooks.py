"""How `search`, which knows nothing of this app, reaches it."""

from collections.abc import Mapping, Sequence
from typing import Any

from feedback import actions, upkeep
from feedback.log import erasing
from feedback.memory import recall
from search import learning, signals
from search.models import Collection, Index, Run
from search.pipeline.resources import Resources


class Learning:
    def lifts(self, run: Run, index: Index, resources: Resources, question: str) -> Mapping[int, float]:
        return recall.lifts(run, index, resources, question)

    def pending(self, collection: Collection) -> int:
        return upkeep.due().filter(collection=collection).count()


def connect() -> None:
    learning.install(Learning())
    signals.run_finished.connect(_run_finished)
    signals.documents_deleted.connect(_documents_deleted)
    signals.runs_deleted.connect(_runs_deleted)
    signals.passages_replaced.connect(_passages_replaced)


def _run_finished(run: Run, **_: Any) -> None:
    actions.observe(run)


def _documents_deleted(collection_id: int, ids: Sequence[int], **_: Any) -> None:
    erasing.blank(collection_id, ids)


def _runs_deleted(collection_id: int, **_: Any) -> None:
    erasing.tidy(collection_id)


def _passages_replaced(collection_id: int, **_: Any) -> None:
    upkeep.ask_for(collection_id)
