"""A plan's steps and a conflict's sides, as the pages show them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _

from search.core import edits as v
from search.core.evidence import Conflict
from search.core.plan import Plan, Subquery
from search.pages.presenters.citations import Source
from search.pages.presenters.step_numbers import StepNumbers
from search.pipeline.answer.conflicts import labels_for_side

_KINDS = {
    "side": _("One side of the comparison"),
    "bridge": _("Follows a name from the step before"),
    "node": _("Planned by the language model"),
    "rewrite": _("Reworded, since the evidence was weak"),
    "lookup": _("Looked up while writing"),
}
_CHECKS = {
    "read": _("Followed from this source"),
    "completed": _("From a source"),
    "verified": _("Confirmed by a source"),
    "corrected": _("Corrected by a source"),
    "unconfirmed": _("The model's guess, in no source"),
}
KNOWLEDGE = {
    "known": _("The language model knew this without the documents."),
    "some_phrasings": _("The language model knew this only in some phrasings of the question."),
    "needed_documents": _("The language model needed the documents for this."),
}


@dataclass(frozen=True)
class PlanStep:
    id: str  # by which an edit names it
    subquery: Subquery  # numbered as it is shown
    pieces: list[tuple[str, bool]]  # of its text, and whether each is an earlier step's answer
    source: Source | None  # that its answer was read from
    depends: bool

    @property
    def why(self) -> str:
        return str(_KINDS.get(self.subquery.kind, ""))

    @property
    def check(self) -> str:
        return str(_CHECKS[self.subquery.found.check]) if self.subquery.found else ""


def plan_steps(stored: Plan, sources: Mapping[int, Source]) -> list[PlanStep]:
    plan, shown = StepNumbers(stored).shown_plan(), []
    for original, step in zip(stored.subqueries, plan.subqueries, strict=True):
        results = {f"#{needed.number}": needed.result for needed in plan.needs(step) if needed.result}
        pieces = [(results.get(piece, piece), piece in results) for piece in re.split("(#[0-9]+)", step.text) if piece]
        source = sources.get(step.found.passage) if step.found else None
        shown.append(PlanStep(original.id, step, pieces, source, bool(plan.needs(step))))
    return shown


@dataclass(frozen=True)
class Option:
    value: str
    quotes: list[tuple[Source, str]]
    edits: list[v.Label]  # that choose it


def options(conflict: Conflict, sources: Mapping[int, Source]) -> list[Option]:
    return [
        Option(
            side.value,
            [(sources[cite.passage], cite.quote) for cite in side.citations],
            labels_for_side(conflict, side),
        )
        for side in conflict.sides
    ]
