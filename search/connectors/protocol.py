"""What a connector provides. It is a module, listed in `registry.CONNECTORS`."""

from typing import Protocol

from django.contrib.auth.models import User

from search.connectors.models import Source
from search.messages import Problem
from search.models import Collection


class CutShort(Problem):
    """The source has more than it may take. To try again soon would not help."""


class Connector(Protocol):
    KIND: str  # stored in `Source.kind`: at most ten characters
    DEFAULT_MINUTES: int  # between syncs

    def accepts(self, location: str) -> bool:
        """Whether a location is of its kind, by its form alone."""

    def validate(self, collection: Collection, by: User, location: str) -> None:
        """Raise `Problem` if the location cannot be a new source."""

    def normalize(self, location: str) -> str:
        """The spelling under which a location is stored."""

    def name_prefix(self, location: str) -> str:
        """How the names of its documents begin."""

    def sync(self, source: Source, seconds: float) -> float | None:
        """One turn of about that long, which changes documents through `sync_documents`. Raises `Problem`.

        Returns the seconds until it can go on, or None when it is done. `source.state` lasts from turn to turn.
        """
