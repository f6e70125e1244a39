"""Training, releases and pinned questions. All are the owner's."""

from typing import Any

from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from feedback.few_shot import export
from feedback.models import Release, Training, TrainingConfig
from feedback.releases import actions, serving
from feedback.schemas.release_config import Options, ReleaseConfig
from feedback.training import describe, schedule
from feedback.training.registry import PARTS, trained_parts
from search import access
from search.api import idempotency
from search.api.requests import Page, Strict, paged, paginate, valid
from search.models import Collection, Role


class NewTraining(Strict):
    parts = s.ListField(child=s.ChoiceField([*PARTS]), max_length=len(PARTS), required=False, help_text="Only these.")
    berm = s.BooleanField(required=False, help_text="Add BERM's losses when the whole encoder is trained.")
    warm_up = s.BooleanField(required=False, help_text="Train on questions made from the collection's own text.")


class Interval(s.Serializer[Any]):
    mean = s.FloatField(help_text="In nDCG on held-out judgments, or for `generator` in F1. A point is 0.01.")
    low = s.FloatField(help_text="Of the 95% interval.")
    high = s.FloatField()
    questions = s.IntegerField()


class AnswerLevels(s.Serializer[Any]):
    questions = s.IntegerField()
    search = s.FloatField(help_text="The share of judged questions whose first source is right, with no feedback.")
    fixes = s.FloatField(help_text="What the fixes and grades of other questions add to that.")
    nights = s.FloatField(help_text="What the release that was live adds.")
    candidate = s.FloatField(allow_null=True, help_text="What the new release would add in its place.")


class Tried(s.Serializer[Any]):
    part = s.CharField()
    fate = s.CharField(help_text="used, no_gain, held_back, too_little, no_time, resting, served or failed.")
    gain = Interval(allow_null=True)
    seconds = s.FloatField()


class TrainingDetail(s.Serializer[Any]):
    id = s.IntegerField()
    created = s.DateTimeField()
    status = s.CharField(help_text="queued, running, done or failed.")
    nightly = s.BooleanField()
    progress = s.IntegerField(help_text="Per cent of the step that `summary` names.")
    summary = s.SerializerMethodField(help_text="The step or the verdict, in plain words.")
    verdict = s.CharField(source="report.verdict", help_text="`better` if a candidate passed the gate.")
    gain = Interval(source="report.gain", allow_null=True)
    more_needed = s.IntegerField(source="report.more_needed", allow_null=True, help_text="Judged questions, about.")
    levels = AnswerLevels(source="report.levels", allow_null=True)
    parts = Tried(source="report.attempts", many=True)
    seconds = s.FloatField(source="report.seconds")
    release = s.IntegerField(source="release.number", allow_null=True)

    def get_summary(self, training: Training) -> str:
        return describe.summary(training)


class TrainedParts(s.ListField):
    def to_representation(self, config: ReleaseConfig) -> list[str]:  # type: ignore[override]
        return [part.name for part in trained_parts(config)]


class ReleaseDetail(s.Serializer[Any]):
    number = s.IntegerField()
    created = s.DateTimeField()
    state = s.SerializerMethodField(help_text="live, building, earlier, waiting, trial, rejected, replaced or pruned.")
    parts = TrainedParts(child=s.CharField(), source="config", help_text="None for the stock models.")
    gain = s.FloatField(help_text="Over the stock models: the sum of the gains that led to it.")
    withdrawn = s.BooleanField(help_text="It was rolled back by itself, because complaints rose.")
    wins = s.IntegerField(help_text="In its trial.")
    losses = s.IntegerField()

    def get_state(self, release: Release) -> str:
        return serving.standing(release)


class Settings(Strict):
    nightly = s.BooleanField(required=False, help_text="Train each night that has new feedback.")
    policy = s.ChoiceField(
        TrainingConfig.Policy.values, required=False, help_text="What a release that passes must do."
    )


class ExportQuery(Strict):
    export = s.ChoiceField(list(export.FORMATS))


def _owned(request: Request, slug: str) -> Collection:
    return access.collection(request.user, slug, Role.OWNER)


class Trainings(APIView):
    @extend_schema(parameters=[Page], responses=paged(TrainingDetail))
    def get(self, request: Request, slug: str) -> Response:
        """Each job with its verdict, newest first."""
        rows = Training.objects.filter(collection=_owned(request, slug)).select_related("release")
        return paginate(request, rows, TrainingDetail)

    @extend_schema(request=NewTraining, parameters=[idempotency.HEADER], responses={202: TrainingDetail})
    def post(self, request: Request, slug: str) -> Response:
        """Run tonight's job now. While one is due or running, the reply is that one."""
        collection, options = _owned(request, slug), Options(**valid(NewTraining, request.data))
        asked = idempotency.once(request, lambda: TrainingDetail(schedule.start(collection, options)).data)
        return Response(asked, 202)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        """Stop the job that is due or running."""
        schedule.stop(_owned(request, slug).pk)
        return Response(status=204)


class TrainingSettings(APIView):
    @extend_schema(responses=Settings)
    def get(self, request: Request, slug: str) -> Response:
        """Whether it trains at night, and how a better release goes live."""
        return Response(Settings(actions.training_config(_owned(request, slug).pk)).data)

    @extend_schema(request=Settings, responses=Settings)
    def patch(self, request: Request, slug: str) -> Response:
        """Change them."""
        return Response(Settings(actions.configure(_owned(request, slug), **valid(Settings, request.data))).data)


class Releases(APIView):
    @extend_schema(parameters=[Page], responses=paged(ReleaseDetail))
    def get(self, request: Request, slug: str) -> Response:
        """Newest first."""
        return paginate(request, Release.objects.filter(collection=_owned(request, slug)), ReleaseDetail)


class Promotion(APIView):
    @extend_schema(request=None, responses=ReleaseDetail)
    def post(self, request: Request, slug: str, number: int) -> Response:
        """Approve a release, or roll back to it."""
        actions.choose(release := get_object_or_404(Release, collection=_owned(request, slug), number=number))
        return Response(ReleaseDetail(release).data)


class Rejection(APIView):
    @extend_schema(request=None, responses=ReleaseDetail)
    def post(self, request: Request, slug: str, number: int) -> Response:
        """Turn down a release that waits for approval or is on trial."""
        actions.reject(release := get_object_or_404(Release, collection=_owned(request, slug), number=number))
        return Response(ReleaseDetail(release).data)


class Examples(APIView):
    @extend_schema(parameters=[ExportQuery], responses={(200, "application/x-ndjson"): OpenApiTypes.STR})
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        """Members' corrected plans and answers, as JSONL for fine-tuning a language model."""
        return export.download(_owned(request, slug), valid(ExportQuery, request.query_params)["export"])
