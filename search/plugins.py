"""What `search` asks of whatever learns from its use. This class learns nothing; an app installs a subclass."""

from dataclasses import dataclass, field

from django.contrib.auth.models import AnonymousUser, User

from search.core.question import Depth, Style
from search.models import Collection, Index, Run
from search.pipeline.registry import Methods
from search.pipeline.resources import Resources
from search.pipeline.runner import Pipeline


@dataclass(frozen=True)
class Habits:
    """The options that someone usually wants."""

    depth: Depth = "auto"
    style: Style = field(default_factory=Style)


class Learning:
    def pipeline(self, run: Run, index: Index, methods: Methods, resources: Resources) -> Pipeline:
        """With what has been learned, as far as it counts for the run's asker."""
        return methods.pipeline(resources)

    def habits(self, user: User | AnonymousUser) -> Habits:
        return Habits()

    def encoder(self, collection: Collection, encoder: str, reranker: str) -> str:
        """The encoder to index with, for a collection that is set to these models: it may have been retrained."""
        return encoder

    def pending(self, collection: Collection) -> int:
        """Jobs that are due or running."""
        return 0


_installed = Learning()


def install(learning: Learning) -> None:
    global _installed
    _installed = learning


def installed() -> Learning:
    return _installed
