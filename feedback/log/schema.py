"""An event's public form, in the API and in exports. Docstrings and descriptions go into the schema."""

from typing import Any
from uuid import UUID

from pydantic import Field

from feedback.models import Actor
from search.core.edits import STAGES
from search.replies import Reply, Timestamp, one_of

WORDED_FIELDS = ("text", "reason", "quote", "question")  # of an event's data: these may hold a document's words


class Shown(Reply):
    document: int
    source: str
    start: int = Field(description="In the document's text as it was then.")
    end: int
    kept: bool


class LoggedEvent(Reply):
    """The shape of `reading.as_json`."""

    id: int
    created: Timestamp
    collection: str
    user: str | None = Field(description="Null for a visitor.")
    actor: str = one_of(Actor.values)
    stage: str = one_of(STAGES)
    kind: str = Field(description="An edit's `op`, or a weak signal.")
    data: dict[str, Any] = Field(description="Its fields.")
    question: str
    query: str = Field(description="The question, with what it borrows from earlier turns filled in.")
    run: UUID = Field(description="The version that an edit made.")
    seen: UUID = Field(description="The version that was on show.")
    release: str = Field(description="The release that showed it.")
    edit: str = Field(description="The edit's id in runs.")
    target: str = Field(description="The subquery or sentence that it named.")
    position: int | None = Field(description="Where the thing that it named was shown.")
    document: int | None
    source: str
    quote: str = Field(description="The passage's text.")
    shown: list[Shown] = Field(description="The listed passages, in order.")
    retracts: int | None = Field(description="For `undo`, the event that it withdraws.")
    retracted: bool
    blanked: bool = Field(description="A document whose words it held has been deleted.")
