"""What a job found. Stored as JSON, so a new field needs a default."""

from dataclasses import dataclass
from typing import Literal

from search.messages import Message

Verdict = Literal[
    "",
    "better",
    "warmed_up",
    "too_little",
    "no_gain",
    "same_order",
    "unshown_loss",
    "unseen_loss",
    "guard_loss",
    "list_loss",
    "outdated",
    "stopped",
    "failed",
]
PartStatus = Literal["used", "no_gain", "held_back", "too_little", "no_time", "resting", "failed", "served"]


@dataclass(frozen=True)
class Gain:
    """A mean over questions, with its 95% interval."""

    mean: float = 0.0
    low: float = 0.0
    high: float = 0.0
    questions: int = 0
    chance: float = 1.0  # of a gain this large if there is truly none


@dataclass(frozen=True)
class Attempt:
    part: str
    fate: PartStatus
    gain: Gain | None = None  # over the candidate without it
    seconds: float = 0.0


@dataclass(frozen=True)
class Move:
    """Where a held-out question's best passage ranks, from 1. The question is an event's, and goes when that does."""

    event: int
    before: int
    after: int


@dataclass(frozen=True)
class Levels:
    """The share of judged questions whose first source is right, each without the feedback on itself."""

    questions: int
    search: float  # with no feedback at all
    fixes: float  # what fixes and grades add to that
    nights: float = 0.0  # and what the live release adds
    candidate: float | None = None  # or the new one would, if there is one


@dataclass(frozen=True)
class Report:
    verdict: Verdict = ""
    questions: int = 0  # with examples
    gain: Gain | None = None  # of the candidate's ranking over the live one
    held_back: Verdict = ""  # why its ranking was not taken, where only its cut-off was
    more_needed: int | None = None  # judged questions, about
    attempts: tuple[Attempt, ...] = ()
    won: tuple[Move, ...] = ()
    lost: tuple[Move, ...] = ()
    broken_guards: tuple[int, ...] = ()
    problem: Message | None = None
    levels: Levels | None = None
    needs_approval: bool = False  # its adapter is not shown to keep the accepted answers
    seconds: float = 0.0
