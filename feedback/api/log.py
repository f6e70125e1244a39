"""Reading and erasing the log."""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404
from django.http.response import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from feedback import downloads, insights
from feedback.log import erasing, export, reading, schema
from feedback.models import Actor, Event
from search import access
from search.api.openapi import serializer_for
from search.api.requests import Page, Strict, paged, valid
from search.core.edits import STAGES
from search.models import Role

LoggedEvent = serializer_for(schema.LoggedEvent)
Period = serializer_for(insights.Period, "Period")
Asked = serializer_for(insights.QuestionStats, "Asked")


class LogFilters(Strict):
    stage = s.ChoiceField(STAGES, required=False)
    actor = s.ChoiceField(Actor.values, required=False)
    kind = s.ChoiceField(reading.ALL_KINDS, required=False)
    user = s.CharField(max_length=150, required=False)
    q = s.CharField(max_length=500, required=False, help_text="Words of the question or the source.")
    after = s.DateField(required=False, help_text="On or after, in UTC.")
    before = s.DateField(required=False, help_text="On or before.")


class LogQuery(LogFilters, Page):
    export = s.ChoiceField(
        list(downloads.FORMATS), required=False, help_text="All that match, as a file, oldest first."
    )


class InsightsQuery(Strict):
    days = s.ChoiceField(list(insights.SPANS), default=14)


class MemoryProof(s.Serializer[Any]):
    holds = s.BooleanField(help_text="Members' grades move other people's results.")
    ballots = s.IntegerField(help_text="The judged questions that it was tested on.")
    gain = s.FloatField(help_text="In nDCG on those.")
    error = s.FloatField(help_text="The gain's standard error.")


class Insight(s.Serializer[Any]):
    days = s.IntegerField()
    totals = s.DictField(child=s.IntegerField(), help_text="Corrected runs, by the stage at fault.")
    periods = Period(many=True)
    worst = Asked(many=True)
    unanswered = Asked(many=True, help_text="Refused: nothing in the documents is related.")
    unsure = Asked(many=True, help_text="They got only a closest match. The documents may well answer them.")
    memory = MemoryProof()


def _log_response(request: Request, events: QuerySet[Event], name: str) -> HttpResponseBase:
    given = valid(LogQuery, request.query_params)
    kind, offset, limit = given.pop("export", None), given.pop("offset"), given.pop("limit")
    events = reading.narrowed(events, **given)
    if kind:
        return export.download(events, request.user, name, kind)
    results = reading.as_json(list(events[offset : offset + limit]), request.user)
    return Response({"count": events.count(), "results": results})


class CollectionLog(APIView):
    @extend_schema(parameters=[LogQuery], responses=paged(LoggedEvent))
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        """All feedback in a collection that you own, newest first."""
        return _log_response(request, reading.of_collection(request.user, slug), slug)


class OwnLog(APIView):
    @extend_schema(operation_id="list_own_feedback", parameters=[LogQuery], responses=paged(LoggedEvent))
    def get(self, request: Request) -> HttpResponseBase:
        """Your own feedback, newest first."""
        return _log_response(request, reading.own(request.user), "my")

    @extend_schema(operation_id="erase_own_feedback", parameters=[LogFilters], responses={204: None})
    def delete(self, request: Request) -> Response:
        """Erase all your feedback that matches, and what it taught."""
        erasing.erase(reading.narrowed(reading.own(request.user), **valid(LogFilters, request.query_params)))
        return Response(status=204)


class OwnEvent(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        """Erase one event of your own, and what it taught."""
        if not (event := reading.own(request.user).filter(pk=id)).exists():
            raise Http404("You have no such event.")
        erasing.erase(event)
        return Response(status=204)


class Insights(APIView):
    @extend_schema(parameters=[InsightsQuery], responses=Insight)
    def get(self, request: Request, slug: str) -> Response:
        """Blame by stage over time, the worst questions, and those that got no answer or no sure one."""
        collection = access.collection(request.user, slug, Role.OWNER)
        return Response(
            Insight(insights.compute_insights(collection, **valid(InsightsQuery, request.query_params))).data
        )
