"""A run's edits as a template that is yet to be saved."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied, ValidationError
from django.utils.translation import gettext as _

from feedback.models import Actor, Use
from feedback.schemas.template_spec import (
    AS_ASKED,
    MOST_STEPS,
    OPS,
    PATTERN_CHARS,
    PLAN_OPS,
    Step,
    TemplateSpec,
    steps_of,
)
from feedback.store import queries, slots
from search import access
from search.core import edits as v
from search.core.conversation import own_words
from search.core.plan import Plan
from search.core.record import AppliedEdit
from search.models import Collection, Run
from search.pipeline.registry import Methods
from search.runs import language_model


@dataclass(frozen=True)
class TemplateDraft:
    spec: TemplateSpec
    left_out: list[AppliedEdit]  # edits that fit no other question
    elsewhere: bool = False  # some named the sources of another collection than its own


@dataclass(frozen=True)
class Corrections:
    """A question, and those of its edits that could fit another. They have no slots yet."""

    question: str
    searches: list[str]
    others: list[Step]

    @property
    def texts(self) -> list[str]:
        """Those that may take slots."""
        instructions = (step["instruction"] for step in self.others if step.get("instruction"))
        return [*(text for text in self.searches if text != AS_ASKED), *instructions]

    def with_texts(self, texts: Sequence[str]) -> tuple[list[str], list[Step]]:
        """The searches and the other steps, with these in place of `texts`."""
        new = iter(texts)
        searches = [text if text == AS_ASKED else next(new) for text in self.searches]
        others = [step | {"instruction": next(new)} if step.get("instruction") else step for step in self.others]
        return searches, others


def home_of(run: Run) -> Collection:
    """A template's quotes and names are shown to the readers of one collection: that of the first passage corrected."""
    homes = run.collection_by_document()
    corrected = (applied.passage for applied in _other_edits(run) if applied.passage)
    return next((homes[passage.document] for passage in corrected if passage.document in homes), run.collection)


def corrections_of(run: Run) -> Corrections:
    record = run.record
    return Corrections(
        own_words(record.plan.standalone) if record.plan else run.question,
        _searches(record.plan) if record.plan and record.edits_of("plan") else [],
        [_step(applied) for applied in _edits_at_home(run)],
    )


def origins(user: User, run: Run) -> list[queries.Listing]:
    """To save a run that a template has changed is to fork that template. Raises PermissionDenied."""
    if not access.own_runs(user).contains(run):
        raise PermissionDenied(_("Only the person who corrected an answer can save it as a template."))
    made = [applied.id for applied in run.record.edits if applied.actor == Actor.TEMPLATE]
    used = Use.objects.filter(family=run.family, edits__overlap=made).order_by("template__price")
    sources = [queries.listing(user, pk) for pk in used.values_list("template", flat=True)]
    for source in sources:
        source.unlocked_spec()
    return sources


def draft(user: User, run: Run, with_model: bool = True) -> TemplateDraft:
    """Raises ValidationError or PermissionDenied."""
    origins(user, run)
    record, made = run.record, corrections_of(run)
    if not (made.texts or made.others):
        raise ValidationError(
            _("Nothing here would fit another question. Correct the plan, the evidence or the style first.")
        )
    may_plan = with_model and all(Methods.named(each.methods).planner == "auto" for each in run.searched)
    server = language_model.connected() if may_plan else None
    pattern, texts = slots.extract_slots(made.question[:PATTERN_CHARS], made.texts, server)
    searches, others = made.with_texts(texts)
    steps = (*steps_of(searches), *others)[:MOST_STEPS]
    left_out = [applied for applied in record.corrections if applied.sentence or applied.edit.op == "answer_subquery"]
    elsewhere = len(made.others) < len(_other_edits(run))
    return TemplateDraft(TemplateSpec("", (pattern,), steps), left_out, elsewhere)


def _searches(plan: Plan) -> list[str]:
    """Numbered from 1. Steps that the search added by itself are left to it, unless a written one needs them."""
    steps = [step for step in plan.subqueries if not step.kind]
    for step in steps:
        steps += [needed for needed in plan.needs(step) if needed not in steps]
    steps.sort(key=plan.subqueries.index)
    numbers = {f"#{step.number}": f"#{at}" for at, step in enumerate(steps, 1)}
    return [
        AS_ASKED
        if step.text == plan.standalone
        else re.sub("#[0-9]+", lambda mark: numbers.get(mark[0], mark[0]), step.text)
        for step in steps
    ]


def _other_edits(run: Run) -> list[AppliedEdit]:
    return [applied for applied in run.record.edits if applied.edit.op in OPS and applied.edit.op not in PLAN_OPS]


def _edits_at_home(run: Run) -> list[AppliedEdit]:
    """Without those that name a passage or a source of another collection."""
    if not run.is_federated:
        return _other_edits(run)
    home = home_of(run)

    def is_at_home(applied: AppliedEdit) -> bool:
        if isinstance(applied.edit, v.Filter):
            named = {*applied.edit.sources, *applied.edit.exclude_sources}
            return home.documents.filter(source__in=named).count() == len(named)
        return not applied.passage or run.homes.get(applied.passage.document) == home.pk

    return list(filter(is_at_home, _other_edits(run)))


def _step(applied: AppliedEdit) -> Step:
    anchor = {"passage": {"source": applied.passage.source, "quote": applied.passage.text}} if applied.passage else {}
    return applied.edit.model_dump(mode="json") | anchor
