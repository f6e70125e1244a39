"""A run as debug mode shows it."""

from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from feedback.debug import changes, matching, versions
from feedback.pages.presenters import words
from feedback.pages.presenters.evidence import Row
from feedback.pages.presenters.history import Version, history
from search.core import edits as v
from search.core.plan import Subquery
from search.core.record import AppliedEdit
from search.models import Run
from search.pages.forms.asking import FORMATS, LENGTHS
from search.pages.forms.generator import READERS
from search.pages.presenters.citations import Source
from search.pages.presenters.runs import Turn
from search.pages.presenters.step_numbers import StepNumbers
from search.pages.presenters.steps import PlanStep
from search.pipeline.edits import apply_plan
from search.pipeline.experimental.local_answerer import read_trace
from search.pipeline.registry import Methods
from search.runs import language_model
from search.runs.actions import Asker
from search.runs.editing import last_step

_NAMED = 3  # of a subquery's finds
_ORIGINS = {
    "passages": gettext_lazy("From the passages"),
    "model": gettext_lazy("From its own knowledge"),
    "both": gettext_lazy("Both agreed"),
}


@dataclass(frozen=True)
class Step:
    plan_step: PlanStep
    listed: list[Source]  # what it found, in its own order
    read: int  # how many of those were kept

    @property
    def subquery(self) -> Subquery:
        return self.plan_step.subquery

    @property
    def best(self) -> list[Source]:
        return self.listed[:_NAMED]


class Debugger:
    lengths, formats, origins = LENGTHS, FORMATS, _ORIGINS

    def __init__(self, viewer: Asker, run: Run) -> None:
        self.run, self.record, self.turn = run, run.record, Turn(run, viewer)
        self._known = versions.visible_versions(viewer, run)
        self._parent = next((version for version in self._known if version.pk == run.parent_id), None)
        self._sources = {source.passage.id: source for source in self.turn.passages}

    @cached_property
    def versions(self) -> list[Version]:
        return history(self._known)

    @property
    def number(self) -> int:
        return self._known.index(self.run) + 1

    @cached_property
    def changes(self) -> changes.Changes | None:
        done = self.run.status == Run.Status.DONE
        return changes.between(self._parent.record, self.record) if self._parent and done else None

    @property
    def outcome(self) -> str:
        """What the latest edit did, in a sentence."""
        if not self.changes:
            return ""
        return _("The answer changed.") if self.changes.answer_changed else _("The answer is the same.")

    @property
    def stage_at_fault(self) -> str:
        stage = versions.stage_at_fault(self.run)
        return str(words.STAGES[stage]) if stage and not self.turn.running else ""

    @property
    def corrections(self) -> list[tuple[AppliedEdit, tuple[str, str]]]:
        return [(applied, self._describe(applied)) for applied in reversed(self.record.corrections)]

    def _describe(self, applied: AppliedEdit) -> tuple[str, str]:
        action, target = words.describe_edit(applied)
        return action, StepNumbers(self.record.plan).shown(target) if applied.subquery and self.record.plan else target

    @property
    def undo(self) -> list[v.Edit]:
        return last_step(self.run) if self.record.edits else []

    @property
    def steps(self) -> list[Step]:
        steps = []
        for at, subquery in enumerate(self.record.plan.subqueries if self.record.plan else ()):
            order = {
                hit.passage: place
                for search in self.record.searches[at : at + 1]
                for place, hit in enumerate(search.hits)
            }
            own = [source for source in self._sources.values() if subquery.id in source.evidence.subqueries]
            own.sort(key=lambda source: order.get(source.passage.id, 0))
            steps.append(Step(self.turn.plan_steps[at], own, sum(source.evidence.kept for source in own)))
        return steps

    @property
    def as_typed(self) -> list[v.Edit]:
        plan = self.record.plan
        return apply_plan.as_typed(plan, self.run.question) if plan and self.turn.searches else []

    @cached_property
    def rows(self) -> list[Row]:
        record, evidence = self.record, self.record.evidence or ()
        wanted = matching.searched_terms(record.plan) if record.plan else set()
        longest = (
            max((sum(max(0, share) for share in item.contributions.values()) for item in evidence), default=0) or 1
        )
        shifts = {shift.passage.id: shift for shift in self.changes.evidence} if self.changes else {}
        return [
            Row(
                source=self._sources[item.passage.id],
                position=at,
                last=at == len(evidence) - 1,
                wanted=wanted,
                longest=longest,
                cited=item.passage in record.cited,
                shift=shifts.get(item.passage.id),
                made=[edit for edit in record.edits if edit.passage and edit.passage.text == item.passage.text],
                filters=self.run.filters,
            )
            for at, item in enumerate(evidence)
        ]

    @property
    def line(self) -> int:
        return len(list(takewhile(lambda item: item.kept, self.record.evidence or ())))

    @property
    def reader(self) -> str:
        return str(READERS[trace.reader]) if (trace := read_trace(self.record)) else ""

    @property
    def weights(self) -> list[tuple[Source, int]]:
        """In per cent."""
        weights = trace.weights if (trace := read_trace(self.record)) else {}
        heaviest = sorted(weights.keys() & self._sources.keys(), key=lambda pk: -weights[pk])
        return [(self._sources[pk], round(100 * weights[pk])) for pk in heaviest]

    @property
    def tokens(self) -> list[tuple[str, str, str]]:
        tokens = trace.tokens if (trace := read_trace(self.record)) else ()
        return [(token.text, token.origin, str(_ORIGINS[token.origin])) for token in tokens]

    @cached_property
    def has_model(self) -> bool:
        return bool(language_model.connected()) and Methods.named(self.run.collection.methods).answerer == "auto"
