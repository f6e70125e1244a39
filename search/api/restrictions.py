from typing import Any

from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from search import access, limits
from search.api import idempotency
from search.api.requests import Page, Strict, paged, paginate, valid
from search.models import Restriction, Role
from search.restrictions import actions
from search.restrictions.audience import MOST_NAMED, Audience


class RestrictedTo(Strict):
    """With neither users nor groups, only the collection's owners see it."""

    users = serializers.ListField(child=serializers.CharField(max_length=150), max_length=MOST_NAMED, default=list)
    groups = serializers.ListField(child=serializers.CharField(max_length=150), max_length=MOST_NAMED, default=list)


class NewRestriction(RestrictedTo):
    source = serializers.CharField(max_length=limits.SOURCE_CHARS, help_text="It need not exist yet.")  # type: ignore[assignment]
    prefix = serializers.BooleanField(default=False, help_text="Cover every source that starts so, such as a folder.")


class RestrictionDetail(NewRestriction):
    id = serializers.IntegerField()
    documents = serializers.IntegerField(help_text="How many it covers now.")
    undecided = serializers.BooleanField(
        help_text="A sync holds this source for the owners. Restrict it or lift this to decide."
    )
    follows = serializers.CharField(help_text="For a hold, the restricted source that it may have come from.")


def restriction_as_json(restriction: Restriction) -> dict[str, Any]:
    return {
        "id": restriction.pk,
        "source": restriction.source,
        "prefix": restriction.prefix,
        "users": sorted(user.username for user in restriction.users.all()),
        "groups": sorted(group.name for group in restriction.groups.all()),
        "documents": restriction.covered,
        "undecided": restriction.undecided,
        "follows": restriction.follows,
    }


class Restrictions(APIView):
    @extend_schema(operation_id="list_restrictions", parameters=[Page], responses=paged(RestrictionDetail))
    def get(self, request: Request, slug: str) -> Response:
        """The sources that only some readers may see. Holds come first."""
        rows = access.collection(request.user, slug, Role.OWNER).restrictions.prefetch_related("users", "groups")
        return paginate(request, rows, restriction_as_json)

    @extend_schema(request=NewRestriction, parameters=[idempotency.HEADER], responses={201: RestrictionDetail})
    def post(self, request: Request, slug: str) -> Response:
        """Restrict a source, or change to whom. It holds at once, in old runs too."""
        collection, given = access.collection(request.user, slug, Role.OWNER), valid(NewRestriction, request.data)

        def restrict() -> Any:
            audience = Audience.named(given["users"], given["groups"])
            return restriction_as_json(actions.restrict(collection, given["source"], audience, given["prefix"]))

        return Response(idempotency.once(request, restrict), 201)


class OneRestriction(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, id: int) -> Response:
        """Lift it."""
        if not actions.lift(access.collection(request.user, slug, Role.OWNER), id):
            raise Http404("There is no such restriction.")
        return Response(status=204)
