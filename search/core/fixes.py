"""A fix as a run knows it: an earlier correction that bears on the question."""

import datetime
from dataclasses import dataclass
from typing import Literal

FixKind = Literal["pin", "exclusion", "plan", "quote", "written"]
VERIFIED_KINDS = ("quote", "written")  # these are the answer itself
CHOOSING_KINDS = ("pin", *VERIFIED_KINDS)  # these say where the answer is


@dataclass(frozen=True)
class AppliedFix:
    kind: FixKind
    id: int = 0
    edit: str = ""  # in place of an id, author and date: the run's own edit that makes it
    author: int | None = None  # a user's id
    date: datetime.date | None = None
    shared: bool = False  # it holds for everyone, and not just for its author
    holds: bool = True  # the question has the same need. Otherwise it is similar, and the passages are only lifted
    possible: bool = False  # a verified answer that does not hold, and may still be the closest match
    passages: tuple[int, ...] = ()
    quotes: tuple[str, ...] = ()  # the chosen words of each passage, or a blank for all of them
    question: str = ""  # that a written answer is shown with
    text: str = ""  # a written answer, in Markdown
    documents: tuple[int, ...] = ()  # whose words it may hold
    collection: int = 0  # that it is from, if the run is federated
