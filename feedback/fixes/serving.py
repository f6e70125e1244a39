"""Which of the matching fixes a run gets: the plan, the answer or pins, the exclusions, and the lifts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
from django.db.models import F
from django.utils import timezone

from feedback.fixes import carrying
from feedback.fixes.matching import Match, matches
from feedback.fixes.need import POSSIBLE_NEED
from feedback.memory import trust
from feedback.models import Fix
from feedback.schemas.features import FIX
from search import limits
from search.core.conversation import own_words
from search.core.evidence import NOTICEABLE_LIFT, FeedbackBoosts
from search.core.fixes import CHOOSING_KINDS, VERIFIED_KINDS, AppliedFix, FixKind
from search.core.plan import Plan, Subquery
from search.core.protocols import Planner
from search.core.question import Question
from search.core.vectors import Floats
from search.inference import cache, store
from search.models import Index, Run
from search.pipeline.resources import Resources


@dataclass(frozen=True)
class CorrectedPlanner:
    """Gives the plan that was corrected for the question's need, if there is one."""

    planner: Planner
    plain_planner: Planner
    run: Run
    index: Index
    resources: Resources

    def plan(self, question: Question) -> Plan:
        found = matches(self.run, self.index, self.resources, question.text, [Fix.Kind.PLAN])
        match = next((match for match in found if match.holds), None)
        if not match or (not match.exact and question.history and self.plain_planner.plan(question).context):
            return self.planner.plan(question)
        steps = [Subquery(**step) for step in match.fix.steps]
        if not match.exact:  # the question as typed takes the place of the one that was corrected, or is added
            typed = next((step for step in steps if step.text == match.wording), None)
            own = Subquery(typed.id if typed else f"q{max(step.number for step in steps) + 1}", question.text)
            steps = (
                [own if step is typed else step for step in steps] if typed else [*steps[: limits.SUBQUERIES - 1], own]
            )
        return Plan(question.text, tuple(steps), edited=True, fix=_applied(match))


def with_fixes(
    boosts: FeedbackBoosts, run: Run, index: Index, resources: Resources, trained: Resources, question: str
) -> FeedbackBoosts:
    """The index's models say whether a fix holds. The live release's, in `trained`, say how far it lifts a passage."""
    found = matches(run, index, resources, question, [kind for kind in Fix.Kind.values if kind != Fix.Kind.PLAN])
    if not found:
        return boosts
    exclusions = [match for match in found if match.fix.kind == Fix.Kind.EXCLUSION and match.holds]
    choices = [match for match in found if match.fix.kind != Fix.Kind.EXCLUSION]
    choices = [match for match in choices if not any(_overrules(other, match) for other in exclusions)]
    held = _held([match for match in choices if match.holds and match.fix.kind in CHOOSING_KINDS])
    exclusions = [match for match in exclusions if not any(set(one.passages) & set(match.passages) for one in held)]
    carried = _lifts(run, index, trained, own_words(question), choices)
    similar = [] if held else [match for match in choices if match.fix.kind in CHOOSING_KINDS]
    answers = (match for match in similar if match.fix.kind in VERIFIED_KINDS and match.chance >= POSSIBLE_NEED)
    closest = max(answers, key=lambda match: match.chance, default=None)
    lifting = (
        match
        for match in similar
        if match is closest or any(carried.get(pk, 0) >= NOTICEABLE_LIFT for pk in match.passages)
    )
    fixes = tuple(_applied(match, possible=match is closest) for match in (*held, *exclusions, *lifting))
    by_others = any(match.fix.user_id != run.user_id for match in found)
    return replace(boosts, fixes=fixes, carried=carried, shared=boosts.shared or by_others)


def count_served(run: Run) -> None:
    if run.learn and not run.parent_id and run.status == Run.Status.DONE and run.record.verified:
        Fix.objects.filter(pk=run.record.verified.id).update(served=F("served") + 1)


def _overrules(exclusion: Match, choice: Match) -> bool:
    """One for the very same question does, and then the later one."""
    is_stronger = (exclusion.exact, exclusion.fix.decided) > (choice.exact, choice.fix.decided)
    return is_stronger and exclusion.passages[0] in choice.passages


def _held(holding: Sequence[Match]) -> list[Match]:
    """The nearest, with those that its author made in the same run."""
    if not holding:
        return []
    best = holding[0].fix
    together = (match for match in holding[1:] if best.family and match.fix.family == best.family)
    return [holding[0], *(match for match in together if match.fix.user_id == best.user_id)]


def _lifts(run: Run, index: Index, resources: Resources, question: str, choices: Sequence[Match]) -> dict[int, float]:
    choices = [match for match in choices if match.cited and match.topic.encoder == index.encoder]
    if not choices or resources.vector_if_up(question) is None:
        return {}
    confirmers = {match.fix.user_id or 0 for match in choices if match.fix.kind == Fix.Kind.CONFIRMATION}
    others = confirmers - {0, run.user_id}
    trusted = (trust.current(run.collection, others) if others else {}) | {run.user_id or 0: 1.0}
    exemplars: list[carrying.Exemplar] = []
    for match, vector in zip(choices, _vectors(index, resources, choices), strict=True):
        corrected = match.fix.kind in CHOOSING_KINDS
        weight = 1.0 if corrected else trusted.get(match.fix.user_id or 0, 0.0)
        exemplars += (carrying.Exemplar(match.wording, vector, one.passage, corrected, weight) for one in match.cited)
    lifts = carrying.lifts(resources, question, exemplars)
    return {pk: round(resources.ranker.weight(FIX) * lift, 4) for pk, lift in lifts.items()}


def _vectors(index: Index, resources: Resources, choices: Sequence[Match]) -> list[Floats]:
    """Of their wordings. Only those of the index's own encoder are stored."""
    encoder = resources.encoder()
    if not encoder.name.startswith(store.TRAINED) or encoder.name == index.encoder:
        return [np.asarray(match.topic.vector, np.float32) for match in choices]
    cache.prefetch(encoder, [match.wording for match in choices])
    return [resources.vector(match.wording) for match in choices]


def _applied(match: Match, possible: bool = False) -> AppliedFix:
    fix = match.fix
    applied = AppliedFix(cast(FixKind, fix.kind), fix.pk, author=fix.user_id, date=timezone.localdate(fix.decided))
    applied = replace(applied, shared=fix.shared, holds=match.holds, possible=possible, passages=tuple(match.passages))
    if not (match.holds or possible or fix.text) or fix.kind not in (Fix.Kind.PLAN, *VERIFIED_KINDS):
        return applied
    question = fix.question if fix.kind == Fix.Kind.WRITTEN else ""
    quotes = tuple(one.quote for one in match.cited)
    return replace(applied, quotes=quotes, question=question, text=fix.text, documents=tuple(match.documents))
