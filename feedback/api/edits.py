"""Giving feedback."""

from typing import Any
from uuid import UUID

from django.http.response import HttpResponseBase
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from feedback import actions
from feedback.memory.offers import offer_for
from feedback.models import Signal
from search import access
from search.api import idempotency
from search.api.requests import Strict, valid
from search.api.runs import RunDetail, RunView, reply_with
from search.core import edits
from search.runs.actions import Asker
from search.runs.editing import last_step


def schema_of(op: str) -> dict[str, Any]:
    schema = edits.KINDS[op].model_json_schema()
    for field in schema["properties"].values():
        if field.pop("anyOf", None):  # an optional date, which OpenAPI 3.0 spells in its own way
            field.update(type="string", format="date", nullable=True)
    schema["properties"]["op"] = {"type": "string", "enum": [op]}
    return schema | {"title": op, "required": ["op", *schema.get("required", ())]}


@extend_schema_field({"type": "array", "items": {"oneOf": [schema_of(op) for op in edits.KINDS]}})
class EditList(s.Field[Any, Any, Any, Any]):
    def to_internal_value(self, data: Any) -> list[edits.Edit]:
        return edits.parse(data)

    def to_representation(self, value: list[edits.Edit]) -> list[dict[str, Any]]:
        return [edit.model_dump(mode="json") for edit in value]


class NewEdits(Strict):
    edits = EditList()


class NewSignal(Strict):
    kind = s.ChoiceField([Signal.OPEN_CITATION.value, Signal.DWELL.value, Signal.COPY.value, Signal.COMPLAINT.value])
    passage = s.IntegerField(required=False, help_text="For `open_citation` and `dwell`.")
    seconds = s.IntegerField(min_value=0, required=False, help_text="For `dwell`: how long the source was read.")
    stage = s.ChoiceField(edits.STAGES, required=False, help_text="For `complaint`: the stage that seems wrong.")


class SentenceChange(s.Serializer[Any]):
    before = s.CharField()
    after = s.CharField(allow_blank=True, help_text="Blank if the sentence is taken out.")


class Offer(s.Serializer[Any]):
    own = s.BooleanField(help_text="You made the correction yourself.")
    changes = SentenceChange(many=True)
    edits = EditList(help_text="Post these to take it.")


class Edits(RunView):
    @extend_schema(request=NewEdits, parameters=[idempotency.HEADER], responses={201: RunDetail})
    def post(self, request: Request, id: UUID) -> HttpResponseBase:
        """Correct a run. The reply is its child. If one edit is invalid, none is applied."""
        run, edits = access.run(request.user, id), valid(NewEdits, request.data)["edits"]
        return reply_with(request, lambda: actions.correct(Asker(request.user), run, edits))


class Undo(RunView):
    @extend_schema(request=None, parameters=[idempotency.HEADER], responses={201: RunDetail})
    def post(self, request: Request, id: UUID) -> HttpResponseBase:
        """Undo the latest list of edits that stands in the run, and withdraw what it taught. The reply is a child."""
        run = access.run(request.user, id)
        return reply_with(request, lambda: actions.correct(Asker(request.user), run, last_step(run)))


class Signals(APIView):
    @extend_schema(request=NewSignal, responses={204: None})
    def post(self, request: Request, id: UUID) -> Response:
        """Log a weak signal. A repeat counts once."""
        actions.signal(Asker(request.user), access.run(request.user, id), **valid(NewSignal, request.data))
        return Response(status=204)


class Offers(APIView):
    @extend_schema(responses=Offer(many=True))
    def get(self, request: Request, id: UUID) -> Response:
        """Earlier corrections that fit this answer, and whose sources are unchanged."""
        offer = offer_for(Asker(request.user), access.run(request.user, id))
        return Response(Offer([offer] if offer else [], many=True).data)
