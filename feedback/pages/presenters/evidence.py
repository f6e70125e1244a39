"""The ranked passages as debug mode shows them: why each is there, and the edits that its buttons make."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cached_property

from django.utils.translation import gettext_lazy as _

from feedback.debug import matching
from feedback.debug.changes import Shift
from feedback.pages.presenters.words import GRADES
from search.core import edits as v
from search.core.question import Filters
from search.core.record import AppliedEdit
from search.pages.presenters.citations import Source

SHARES = {
    "keyword": (_("Words"), _("Keyword search: it has words of the search, and rare ones count most.")),
    "dense": (_("Meaning"), _("Dense search: it is about the same thing, in whatever words.")),
    "reranker": (_("Close reading"), _("The reranker read it beside the search.")),
    "conversation": (_("Conversation"), _("It is like the answer that this question follows up.")),
    "title": (_("Title"), _("The search names its document.")),
    "link": (_("Link"), _("It shares a name with a passage of the step before, and has what that one lacks.")),
    "runner_up": (_("Second guess"), _("A step of a chain wants one passage, and found a better one.")),
    "list": (_("Whole list"), _("A trained model moved it, having read the whole list.")),
    "feedback": (_("Past feedback"), _("What was said of it for similar questions.")),
    "fix": (_("Correction"), _("It was pinned, verified, excluded or rated good for a question like this one.")),
    "profile": (_("Profile"), _("The asker's agent has learned that they like or avoid such passages.")),
    "grades": (_("Your grades"), _("It is like or unlike the passages graded here.")),
    "trial": (_("Trial"), _("Two releases took turns to fill this list.")),
    "subquery": (_("Levelling"), _("Each search's best passage starts level with the first search's.")),
}


@dataclass(frozen=True)
class Share:
    name: str
    label: str
    meaning: str
    value: float
    width: int  # per cent of the longest bar


@dataclass(frozen=True)
class Toggle:
    """A button. Once it is pressed, its edits undo those that pressed it."""

    label: str
    key: str
    pressed: bool
    edits: Sequence[v.Edit]


@dataclass(frozen=True)
class Row:
    source: Source
    position: int
    last: bool
    wanted: Set[str]  # the terms that were searched for
    longest: float  # the largest sum of gains among the rows
    cited: bool
    shift: Shift | None  # against the parent
    made: Sequence[AppliedEdit]  # the edits of this passage
    filters: Filters

    @property
    def id(self) -> int:
        return self.source.passage.id

    @property
    def rise(self) -> int:
        return self.shift.before - self.position if self.shift and self.shift.before is not None else 0

    @property
    def is_new(self) -> bool:
        return bool(self.shift and self.shift.before is None)

    @cached_property
    def text(self) -> tuple[list[tuple[str, bool]], list[tuple[str, bool]]]:
        """Its pieces before the sentence that matches best, and from there on."""
        text, start = self.source.passage.text, matching.best_start(self.source.passage, self.wanted)
        before, rest = text[self.source.passage.body_start : start], text[start:]
        return matching.pieces(before, self.wanted), matching.pieces(rest, self.wanted)

    @property
    def matched(self) -> list[str]:
        return matching.matched_words(self.source.passage.indexed, self.wanted)

    @cached_property
    def shares(self) -> list[Share]:
        given = self.source.evidence.contributions
        labels = SHARES | {name: (name, "") for name in given if name not in SHARES}
        return [
            Share(name, str(label), str(meaning), given[name], round(100 * max(0, given[name]) / self.longest))
            for name, (label, meaning) in labels.items()
            if abs(given.get(name, 0)) >= 0.005
        ]

    @property
    def grades(self) -> list[Toggle]:
        given = self.source.evidence.grade
        return [
            self._toggle(str(label), str(grade), given == grade, v.Label(passage=self.id, grade=grade))
            for grade, label in GRADES.items()
        ]

    @property
    def pin(self) -> Toggle:
        return self._toggle("", "p", self.source.evidence.pinned, v.Pin(passage=self.id))

    @property
    def only_its_document(self) -> list[v.Edit]:
        return [v.Filter(sources=(self.source.passage.source,))]

    @property
    def not_its_document(self) -> list[v.Edit]:
        own = self.source.passage.source
        others = tuple(source for source in self.filters.sources if source != own)
        return [v.Filter(sources=others, exclude_sources=(*self.filters.exclude_sources, own))]

    def _toggle(self, label: str, key: str, pressed: bool, edit: v.PassageEdit) -> Toggle:
        undoing = [v.Undo(edit=applied.id) for applied in self.made if type(applied.edit) is type(edit)]
        return Toggle(label, key, pressed, undoing if pressed else [edit])  # type: ignore[list-item]
