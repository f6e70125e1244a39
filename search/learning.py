"""What `search` asks of whatever learns from its use. With nothing installed, it learns nothing."""

from collections.abc import Mapping
from typing import Protocol

from search.models import Collection, Index, Run
from search.pipeline.resources import Resources


class Learning(Protocol):
    def lifts(self, run: Run, index: Index, resources: Resources, question: str) -> Mapping[int, float]:
        """What earlier feedback adds to passages' scores, for this run's asker."""

    def pending(self, collection: Collection) -> int:
        """Jobs that are due or running."""


class _Nothing:
    def lifts(self, run: Run, index: Index, resources: Resources, question: str) -> Mapping[int, float]:
        return {}

    def pending(self, collection: Collection) -> int:
        return 0


_installed: Learning = _Nothing()


def install(learning: Learning) -> None:
    global _installed
    _installed = learning


def installed() -> Learning:
    return _installed
