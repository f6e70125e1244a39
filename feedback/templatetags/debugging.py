"""What the feedback buttons need, above all their edits as JSON."""

import json
from collections.abc import Sequence
from typing import Any

from django import template
from django.http import HttpRequest

from feedback.models import Correction
from feedback.pages import complaints
from feedback.pages.presenters import words
from search.core import edits as v
from search.models import Collection, Run
from search.pages.presenters.runs import Turn
from search.runs.editing import last_step

register = template.Library()


@register.simple_tag
def edit(op: str, **fields: Any) -> str:
    return json.dumps([{"op": op, **fields}])


@register.filter
def as_json(edits: Sequence[v.Edit]) -> str:
    return json.dumps([edit.model_dump(mode="json") for edit in edits])


@register.filter
def undoing(run: Run) -> str:
    return as_json(last_step(run))


@register.simple_tag
def rate(turn: Turn, value: int) -> str:
    """A rating takes the place of the last one, and to give it again takes it back."""
    edits: list[v.Edit] = [v.Undo(edit=turn.record.edits[-1].id)] if turn.rating else []
    return as_json(edits if turn.rating == value else [*edits, v.Rate(value=value)])


@register.filter
def needs_reason(turn: Turn, request: HttpRequest) -> bool:
    return turn.rating == -1 and not complaints.has_reason(request, turn.run)


@register.filter
def has_corrected_answers(collection: Collection) -> bool:
    return Correction.objects.filter(collection=collection, event__stage="answer").exists()


@register.filter
def stage_name(stage: str) -> str:
    return str(words.STAGES[stage])
