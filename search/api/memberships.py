"""One's own memberships."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from search import access
from search.api.requests import current_user, valid
from search.collections import consent


class OwnMembership(serializers.Serializer[Any]):
    collection = serializers.SlugField()
    name = serializers.CharField()
    owner = serializers.CharField()
    status = serializers.CharField(help_text="In `@all`: included, excluded, or pending until you say which.")


class Inclusion(serializers.Serializer[Any]):
    included = serializers.BooleanField(help_text="Whether `@all` searches it.")


class Memberships(APIView):
    @extend_schema(responses=OwnMembership(many=True))
    def get(self, request: Request) -> Response:
        """The collections of which you are a member, and whether `@all` searches each."""
        statuses = consent.statuses(user := current_user(request))
        rows = access.held(user).filter(pk__in=statuses).values_list("pk", "slug", "name", "owner__username")
        return Response(
            [
                {"collection": slug, "name": name, "owner": owner, "status": statuses[pk]}
                for pk, slug, name, owner in rows
            ]
        )


class OneMembership(APIView):
    @extend_schema(request=Inclusion, responses=Inclusion)
    def put(self, request: Request, slug: str) -> Response:
        """Include a collection in `@all`, or exclude it. Your role in it stays."""
        collection, given = access.held_collection(request.user, slug), valid(Inclusion, request.data)
        consent.decide(collection, current_user(request), given["included"])
        return Response(given)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        """Leave a collection. A role that you have through a group stays."""
        consent.leave(access.held_collection(request.user, slug), current_user(request))
        return Response(status=204)
