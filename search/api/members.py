from typing import Any

from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from search import access
from search.api import idempotency
from search.api.requests import current_user, valid
from search.collections import actions
from search.models import Role

_ROLES = {role.name.lower(): role for role in Role}
ROLE_NAMES = list(_ROLES)


class Member(serializers.Serializer[Any]):
    username = serializers.CharField(max_length=150)
    role = serializers.ChoiceField(ROLE_NAMES, default="reader")


class MemberGroup(serializers.Serializer[Any]):
    group = serializers.CharField(max_length=150)
    role = serializers.ChoiceField(ROLE_NAMES, default="reader")


class Heir(serializers.Serializer[Any]):
    username = serializers.CharField(max_length=150)


class Members(APIView):
    @extend_schema(responses=Member(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The members, without the collection's `owner`, who is always one of its owners."""
        members = access.collection(request.user, slug, Role.OWNER).memberships.order_by("user__username")
        pairs = members.values_list("user__username", "role")
        return Response([{"username": name, "role": Role(role).name.lower()} for name, role in pairs])

    @extend_schema(request=Member, parameters=[idempotency.HEADER], responses={201: Member})
    def post(self, request: Request, slug: str) -> Response:
        """Add someone who has an account, or change their role."""
        collection, member = access.collection(request.user, slug, Role.OWNER), valid(Member, request.data)
        role, by = _ROLES[member["role"]], current_user(request)
        idempotency.once(request, lambda: actions.add_member(collection, member["username"], role, by).pk)
        return Response(member, 201)


class OneMember(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, username: str) -> Response:
        """Withdraw a member's access, to their old runs too."""
        if not actions.remove_member(access.collection(request.user, slug, Role.OWNER), username):
            raise Http404("There is no such member.")
        return Response(status=204)


class MemberGroups(APIView):
    @extend_schema(responses=MemberGroup(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The groups whose people are members."""
        groups = access.collection(request.user, slug, Role.OWNER).group_memberships.order_by("group__name")
        pairs = groups.values_list("group__name", "role")
        return Response([{"group": name, "role": Role(role).name.lower()} for name, role in pairs])

    @extend_schema(request=MemberGroup, parameters=[idempotency.HEADER], responses={201: MemberGroup})
    def post(self, request: Request, slug: str) -> Response:
        """Give everyone in a group a role, or change it."""
        collection, given = access.collection(request.user, slug, Role.OWNER), valid(MemberGroup, request.data)
        role, by = _ROLES[given["role"]], current_user(request)
        idempotency.once(request, lambda: actions.add_group(collection, given["group"], role, by).pk)
        return Response(given, 201)


class OneMemberGroup(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, name: str) -> Response:
        """Withdraw a group's access."""
        if not actions.remove_group(access.collection(request.user, slug, Role.OWNER), name):
            raise Http404("That group is no member.")
        return Response(status=204)


class Handover(APIView):
    @extend_schema(request=Heir, responses={204: None})
    def post(self, request: Request, slug: str) -> Response:
        """Make another owner the collection's `owner`. You stay an owner, and can then be removed."""
        collection = access.collection(request.user, slug, Role.OWNER)
        actions.hand_over(collection, request.user, valid(Heir, request.data)["username"])
        return Response(status=204)
