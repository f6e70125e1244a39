"""A run's three stages, with the edits that stand in it."""

from dataclasses import dataclass, field, replace
from typing import Any

from search.core import edits as v
from search.core.answer import Confidence, Fallback, Prompted, RowCount, Sentence
from search.core.edits import Correction, Stage
from search.core.evidence import Conflict, Evidence, FeedbackBoosts, Search, Strength
from search.core.fixes import CHOOSING_KINDS, AppliedFix
from search.core.passage import Passage
from search.core.plan import Plan, Subquery
from search.core.question import Filters, Style
from search.messages import Message


@dataclass(frozen=True)
class AppliedEdit:
    """An edit that stands in a run, with the thing that it named as that thing was then."""

    id: str
    edit: Correction
    run: str  # the version that it made
    position: int | None = None  # where the thing was shown
    subquery: Subquery | None = None
    passage: Passage | None = None
    sentence: Sentence | None = None  # as it was first written
    sources: tuple[Passage, ...] = ()  # what that sentence drew on, or what a written answer cites
    actor: str = "person"  # or whatever made it for them
    shared: bool = False  # it was made by someone whose corrections hold for everyone
    inherits: tuple[int, ...] = ()  # of typed words that cite nothing: the documents that any version had listed

    @property
    def passages(self) -> tuple[Passage, ...]:
        return (self.passage,) if self.passage else self.sources

    @property
    def chooses_source(self) -> bool:
        """Whether a person says with it where the answer is."""
        match self.edit:
            case v.Pin() | v.Verify() | v.WriteAnswer() | v.Label(grade=2) | v.MovePassage(position=0):
                return self.actor == "person"
        return False


@dataclass(frozen=True)
class Unedited:
    """What a run's first version started from. Every later version is this with its own edits replayed."""

    plan: Plan
    filters: Filters
    style: Style
    filters_carry: bool


@dataclass(frozen=True)
class Record:
    """A run's three stages, as far as they have got. Stored as JSON, so a new field needs a default."""

    plan: Plan | None = None
    evidence: tuple[Evidence, ...] | None = None
    borrowed: tuple[int, ...] = ()  # documents whose words may have come into the plan from earlier answers
    sentences: tuple[Sentence, ...] = ()
    draft: str = ""
    abstained: bool = False
    confidence: Confidence = "high"  # low if it is only the closest match, or there is no answer
    rows: RowCount | None = None
    model: str = ""  # the language model that wrote the answer, if one did
    notices: tuple[Fallback | Message, ...] = ()
    timings_ms: dict[str, float] = field(default_factory=dict)
    searches: tuple[Search, ...] = ()
    recalled: FeedbackBoosts = field(default_factory=FeedbackBoosts)
    prompt: Prompted | None = None
    edits: tuple[AppliedEdit, ...] = ()  # those that stand, oldest first
    unedited: Unedited | None = None
    written: tuple[Sentence, ...] | None = None  # the answerer's sentences, where edits have changed them since
    reused: tuple[Stage, ...] = ()  # stages taken whole from an earlier version
    strength: Strength = ""  # of the evidence as it was first found; blank if it was not graded
    conflicts: tuple[Conflict, ...] = ()
    knowledge: str = ""  # a fixed word for what a language model knew without the documents, if that was checked
    from_memory: bool = False  # the answer is a language model's own, and no document's
    trace: dict[str, Any] | None = None  # how the answerer came to its words, as JSON in a shape of its own
    verified: AppliedFix | None = None  # if the answer is a person's choice of words, and no answerer's

    @property
    def answer(self) -> str:
        return "".join(sentence.gap + sentence.text for sentence in self.sentences).strip()

    @property
    def documents(self) -> set[int]:
        """Those whose words it holds."""
        listed = (item.passage for item in self.evidence or () if not item.deleted)
        edited = (passage for applied in self.edits for passage in applied.passages)
        read = (step.found.document for step in (self.plan.subqueries if self.plan else ()) if step.found)
        plans = (self.plan, self.unedited and self.unedited.plan)
        fixes = (*(plan.fix for plan in plans if plan), *self.recalled.fixes)
        inherited = [document for fix in fixes if fix for document in fix.documents]
        inherited += (document for applied in self.edits for document in applied.inherits)
        return {*self.borrowed, *filter(None, read), *inherited, *(passage.document for passage in (*listed, *edited))}

    @property
    def answer_documents(self) -> set[int]:
        """Those whose words the answer may hold."""
        own = (applied.inherits for applied in self.edits if isinstance(applied.edit, v.WriteAnswer))
        served = (fix.documents for fix in self.recalled.fixes)
        return {passage.document for passage in self.cited}.union(*own, *served)

    @property
    def rejects_fixes(self) -> bool:
        return any(isinstance(applied.edit, v.RejectFix) for applied in self.edits)

    @property
    def fixes(self) -> list[AppliedFix]:
        """The earlier corrections in force. A source that is chosen in this run takes the place of an earlier one."""
        if self.rejects_fixes:
            return []
        chosen_anew = any(applied.chooses_source for applied in self.edits)
        recalled = (self.plan.fix if self.plan else None, *self.recalled.fixes)
        return [fix for fix in recalled if fix and not (chosen_anew and fix.kind in CHOOSING_KINDS)]

    @property
    def held_fixes(self) -> list[AppliedFix]:
        """Those that were taken to be for this question's need."""
        return [fix for fix in self.fixes if fix.holds or fix == self.verified]

    @property
    def unwanted(self) -> set[int]:
        """Passages that were dismissed for this question earlier, and that this run has not asked back."""
        excluded = (pk for fix in self.fixes if fix.kind == "exclusion" for pk in fix.passages)
        chosen = (passage.id for applied in self.edits if applied.chooses_source for passage in applied.passages)
        return {*self.recalled.unwanted, *excluded}.difference(chosen)

    @property
    def kept(self) -> list[Evidence]:
        return [item for item in self.evidence or () if item.kept and not item.deleted]

    @property
    def corrections(self) -> list[AppliedEdit]:
        return [applied for applied in self.edits if applied.edit.op != "rate"]

    @property
    def by_agent(self) -> bool:
        return any(applied.actor == "agent" for applied in self.edits)

    def edits_of(self, stage: Stage) -> list[AppliedEdit]:
        return [applied for applied in self.edits if applied.edit.stage == stage]

    @property
    def answered_from(self) -> int | None:
        """The passage of the answer's first citation."""
        return next((citation.passage for sentence in self.sentences for citation in sentence.citations), None)

    @property
    def cited(self) -> list[Passage]:
        ids = {citation.passage for sentence in self.sentences for citation in sentence.citations}
        return [item.passage for item in self.evidence or () if item.passage.id in ids]

    def with_notice(self, *notices: Message) -> "Record":
        """Of several fallbacks only the last is told: a model that is down fails at every stage."""
        told = list(self.notices)
        for notice in notices:
            if notice in told:
                continue
            if isinstance(notice, Fallback):
                told = [earlier for earlier in told if not isinstance(earlier, Fallback)]
            told.append(notice)
        return replace(self, notices=tuple(told))
