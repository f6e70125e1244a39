"""Explaining a run."""

from datetime import datetime
from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from feedback.debug import changes, matching, missing, versions
from search import access, limits
from search.api.openapi import serializer_for
from search.api.requests import valid
from search.core.answer import Prompted
from search.core.edits import STAGES, Stage
from search.replies import Reply
from search.runs.actions import Asker, count_request
from search.runs.serialization import PassageFields, StandingEdit, passage_fields, standing_edit


class Found(s.Serializer[Any]):
    subquery = s.CharField()
    query = s.CharField(help_text="What was searched for.")
    passages = s.ListField(child=s.IntegerField(), help_text="Best first, deeper than the run lists.")


class Reasons(s.Serializer[Any]):
    passage = s.IntegerField()
    matched = s.ListField(child=s.CharField(), help_text="Its words that were searched for.")
    shares = s.DictField(child=s.FloatField(), source="contributions", help_text="They sum to its score.")
    signals = s.DictField(
        child=s.FloatField(), source="features", help_text="BM25, the cosine and the logit, unweighted."
    )


Prompt = serializer_for(Prompted, "Prompt")


class Explained(s.Serializer[Any]):
    searches = Found(many=True)
    evidence = Reasons(many=True)
    prompt = Prompt(allow_null=True, help_text="What the language model was sent, if one wrote the answer.")
    blame = s.ChoiceField(STAGES, allow_null=True, help_text="The stage at fault, if the run has been corrected.")


class MissingQuery(s.Serializer[Any]):
    q = s.CharField(max_length=limits.QUESTION_CHARS, help_text="Words of what is missing.")


class Traced(PassageFields):
    step: str = Field(
        description="cited, not_quoted, below_cut, dismissed, ranked_low, filtered, added_later or not_found."
    )
    stage: Stage | None = Field(description="The one that lost it.")
    why: str


class Version(Reply):
    id: UUID
    parent: UUID | None
    created: datetime
    status: str
    made: list[StandingEdit]
    undid: list[StandingEdit]


class ChangesQuery(s.Serializer[Any]):
    against = s.UUIDField(required=False, help_text="Another run; the parent by default.")


class Shift(s.Serializer[Any]):
    passage = s.IntegerField(source="passage.id")
    source = s.CharField(source="passage.source")  # type: ignore[assignment]
    before = s.IntegerField(allow_null=True, help_text="Its position, or null if it was not listed.")
    after = s.IntegerField(allow_null=True)
    was_kept = s.BooleanField()
    kept = s.BooleanField()


class Changed(s.Serializer[Any]):
    plan = serializer_for(changes.Line)(many=True)
    evidence = Shift(many=True)
    answer = serializer_for(changes.SentenceLine)(many=True)


class Explanation(APIView):
    @extend_schema(responses=Explained)
    def get(self, request: Request, id: UUID) -> Response:
        """What each subquery found, why each passage ranks where it does, the prompt, and the stage at fault."""
        run = access.run(request.user, id)
        record = run.record
        steps, wanted = (record.plan.subqueries, matching.searched_terms(record.plan)) if record.plan else ((), set())
        explained = {
            "searches": [
                {"subquery": step.id, "query": search.query, "passages": [hit.passage for hit in search.hits]}
                for step, search in zip(steps, record.searches, strict=False)
            ],
            "evidence": [
                vars(item)
                | {"passage": item.passage.id, "matched": matching.matched_words(item.passage.indexed, wanted)}
                for item in record.evidence or ()
            ],
            "prompt": record.prompt,
            "blame": versions.stage_at_fault(run),
        }
        return Response(Explained(explained).data)


class Missing(APIView):
    @extend_schema(parameters=[MissingQuery], responses=serializer_for(Traced)(many=True))
    def get(self, request: Request, id: UUID) -> Response:
        """Search the whole collection, and say where the run lost each passage. A `pin` edit brings one in."""
        run, words = access.run(request.user, id), valid(MissingQuery, request.query_params)["q"]
        count_request(Asker(request.user))
        traces = missing.trace(run, words)
        return Response([Traced.from_object(trace, **passage_fields(trace.passage)).as_json() for trace in traces])


class Versions(APIView):
    @extend_schema(responses=serializer_for(Version)(many=True))
    def get(self, request: Request, id: UUID) -> Response:
        """The versions that led to this one, and your own other ones, oldest first."""
        known = {run.pk: run for run in versions.visible_versions(Asker(request.user), access.run(request.user, id))}
        rows = []
        for run in known.values():
            parent = known.get(run.parent_id or run.pk)
            made, undid = (map(standing_edit, edits) for edits in versions.edit_changes(parent, run))
            rows.append(Version.from_object(run, parent=run.parent_id, made=made, undid=undid).as_json())
        return Response(rows)


class Changes(APIView):
    @extend_schema(parameters=[ChangesQuery], responses=Changed)
    def get(self, request: Request, id: UUID) -> Response:
        """What differs from the parent, or from any other run."""
        run = access.run(request.user, id)
        against = valid(ChangesQuery, request.query_params).get("against")
        other = access.run(request.user, against or run.parent_id or id)
        return Response(Changed(changes.between(other.record, run.record)).data)
