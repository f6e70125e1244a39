"""Plug-ins: how other apps take part in a search without `search` importing them.

The setting `SEARCH_PLUGINS` names them in order. `runs.assembly.build_pipeline` applies them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from django.utils.module_loading import import_string

from search.core.question import Depth, Style
from search.messages import Message
from search.models import Collection, Index, Run
from search.pipeline.registry import Methods
from search.pipeline.resources import Resources
from search.pipeline.runner import Pipeline


@dataclass(frozen=True)
class Habits:
    """The options that someone usually wants."""

    depth: Depth = "auto"
    style: Style = field(default_factory=Style)


@dataclass(frozen=True)
class BuildContext:
    """What a pipeline is being built for, and from."""

    run: Run
    index: Index
    methods: Methods
    resources: Resources
    preview: bool  # it must not wait for a language model or for another server


@dataclass(frozen=True)
class MemberContext:
    """One collection's part of a federated run."""

    run: Run
    index: Index
    resources: Resources


class Plugin:
    """No hook does anything until it is overridden. One that is given a value gets the previous plug-in's result."""

    def extend_resources(self, run: Run, index: Index, resources: Resources) -> Resources:
        """Change what the stages draw on, before any of them is built."""
        return resources

    def member_resources(self, members: Sequence[MemberContext]) -> list[Resources]:
        """`extend_resources` for each collection of a federated run. Override it to read all their rows at once."""
        return [self.extend_resources(each.run, each.index, each.resources) for each in members]

    def evidence_resources(self, members: Sequence[MemberContext]) -> list[Resources]:
        """Change what a federated run draws on to find each collection's evidence."""
        return [each.resources for each in members]

    def extend_pipeline(self, context: BuildContext, pipeline: Pipeline) -> Pipeline:
        """Replace or wrap stages."""
        return pipeline

    def adds_documents(self, collection: Collection) -> bool:
        """Whether it brings documents during a search, so that an empty collection is worth searching."""
        return False

    def habits(self, user: User | AnonymousUser) -> Habits | None:
        return None

    def trained_encoder(self, collection: Collection, encoder: str, reranker: str) -> str | None:
        """The encoder to index with instead, for a collection that is set to these models."""
        return None

    def cautions(self, run: Run) -> list[Message]:
        """What whoever sees the run's answer should know of its sources today."""
        return []

    def pending(self, collection: Collection) -> int:
        """The number of its jobs that are due or running."""
        return 0


def installed() -> list[Plugin]:
    return [import_string(path)() for path in settings.SEARCH_PLUGINS]


def adds_documents(collection: Collection) -> bool:
    return any(plugin.adds_documents(collection) for plugin in installed())


def habits(user: User | AnonymousUser) -> Habits:
    """Those of the first plug-in that knows the user's."""
    return next(filter(None, (plugin.habits(user) for plugin in installed())), Habits())


def encoder_for(collection: Collection, encoder: str, reranker: str) -> str:
    trained = (plugin.trained_encoder(collection, encoder, reranker) for plugin in installed())
    return next(filter(None, trained), encoder)


def cautions(run: Run) -> list[Message]:
    return [message for plugin in installed() for message in plugin.cautions(run)]


def pending(collection: Collection) -> int:
    return sum(plugin.pending(collection) for plugin in installed())
