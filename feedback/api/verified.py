"""Verified answers."""

from typing import Any

from django.core.exceptions import ValidationError
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from feedback.fixes import curating
from feedback.fixes.sources import Cited
from feedback.models import Fix
from search import access
from search.api.requests import Page, Strict, paged, paginate, valid
from search.models import Role


class NewPin(Strict):
    run = s.UUIDField(help_text="A run whose answer is right.")


class Pinned(s.Serializer[Any]):
    id = s.IntegerField()
    question = s.CharField()
    source = s.CharField(source="sources.first.name", default="")  # type: ignore[assignment]
    quote = s.CharField(source="sources.first.text", default="")


class Pins(APIView):
    @extend_schema(parameters=[Page], responses=paged(Pinned))
    def get(self, request: Request, slug: str) -> Response:
        """The verified answers, which no release may make worse."""
        collection = access.collection(request.user, slug, Role.OWNER)
        return paginate(request, Fix.objects.verified().current().filter(collection=collection), Pinned)

    @extend_schema(request=NewPin, responses={201: Pinned})
    def post(self, request: Request, slug: str) -> Response:
        """Verify the first passage that a run's answer cites. The same question replaces its earlier answer."""
        collection = access.collection(request.user, slug, Role.OWNER)
        run = access.opened(request.user, get_object_or_404(collection.runs, pk=valid(NewPin, request.data)["run"]))
        if not (run.record.plan and run.record.cited):
            raise ValidationError(_("Only an answer that cites a source can be kept right."))
        if not run.learn:
            raise ValidationError(_("This search is private, so nothing can be learned from it."))
        fix = curating.add(request.user, collection, [run.record.plan.standalone], "", [Cited(run.record.cited[0])])
        return Response(Pinned(fix).data, 201)


class OnePin(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, id: int) -> Response:
        """Retire a verified answer."""
        answers = Fix.objects.verified().current().filter(collection=access.collection(request.user, slug, Role.OWNER))
        curating.set_retired(get_object_or_404(answers, pk=id), True)
        return Response(status=204)
