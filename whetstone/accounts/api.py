"""The account, its tokens and, for operators, groups."""

from typing import Any

from django.contrib.auth.models import Group, User
from django.core.exceptions import ValidationError
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import path
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from search import access
from search.api.requests import Page, Strict, current_user, paged, paginate, valid
from search.encryption import digest_of
from whetstone.accounts import actions, erasure, export, groups
from whetstone.accounts.models import Token


class AccountDetail(s.Serializer[Any]):
    username = s.CharField()
    operator = s.BooleanField(source="is_staff")
    groups = s.ListField(child=s.CharField(), source="groups.all")


class Erasing(Strict):
    username = s.CharField(help_text="Your own, to confirm.")
    delete_shared = s.BooleanField(default=False, help_text="Also collections that others use and nobody else owns.")


class NewToken(Strict):
    name = s.CharField(max_length=80, allow_blank=True, default="")


class TokenDetail(s.Serializer[Any]):
    id = s.IntegerField()
    name = s.CharField()
    hint = s.CharField(help_text="Its first characters.")
    created = s.DateTimeField()
    last_used = s.DateTimeField(allow_null=True)


class MadeToken(TokenDetail):
    token = s.CharField(help_text="It is not shown again.")


class GroupDetail(Strict):
    name = s.CharField(max_length=groups.NAME_CHARS)
    members = s.ListField(child=s.CharField(max_length=150), max_length=10_000, help_text="Usernames.")


def _group_as_json(group: Group) -> dict[str, Any]:
    return {"name": group.name, "members": sorted(user.username for user in group.user_set.all())}


class Account(APIView):
    @extend_schema(responses=AccountDetail)
    def get(self, request: Request) -> Response:
        """Who you are."""
        return Response(AccountDetail(request.user).data)


class Export(APIView):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)  # a client may well ask for a ZIP file

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request) -> HttpResponseBase:
        """All that is yours, in one ZIP file."""
        return export.download(current_user(request))


class Erasure(APIView):
    @extend_schema(request=Erasing, responses={204: None})
    def post(self, request: Request) -> Response:
        """Erase your account for good. A collection passes to another owner if it has one."""
        erasure.erase(current_user(request), **valid(Erasing, request.data))
        return Response(status=204)


class Tokens(APIView):
    @extend_schema(operation_id="list_tokens", parameters=[Page], responses=paged(TokenDetail))
    def get(self, request: Request) -> Response:
        """Your API tokens, newest first."""
        return paginate(request, current_user(request).tokens.all(), TokenDetail)

    @extend_schema(request=NewToken, responses={201: MadeToken})
    def post(self, request: Request) -> Response:
        """Make another. Nothing stores it, so a repeat with an Idempotency-Key makes one more."""
        secret = actions.create_token(current_user(request), valid(NewToken, request.data)["name"])
        return Response({**TokenDetail(Token.objects.get(digest=digest_of(secret))).data, "token": secret}, 201)


class OneToken(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        """Revoke it, at once and in every process."""
        actions.revoke_token(get_object_or_404(current_user(request).tokens, pk=id))
        return Response(status=204)


class Groups(APIView):
    @extend_schema(operation_id="list_groups", parameters=[Page], responses=paged(GroupDetail))
    def get(self, request: Request) -> Response:
        """Every group. For operators."""
        access.require_operator(request.user)
        return paginate(request, Group.objects.prefetch_related("user_set").order_by("name"), _group_as_json)

    @extend_schema(request=GroupDetail, responses={201: GroupDetail})
    def post(self, request: Request) -> Response:
        """Make a group, or replace its members. For operators."""
        access.require_operator(request.user)
        given = valid(GroupDetail, request.data)
        users = list(User.objects.filter(username__in=given["members"]))
        if unknown := set(given["members"]) - {user.username for user in users}:
            raise ValidationError({"members": _("Nobody has the username “%(name)s”.") % {"name": min(unknown)}})
        return Response(_group_as_json(groups.set_members(current_user(request), given["name"], users)), 201)


class OneGroup(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, name: str) -> Response:
        """Delete it, and with it the access that it gave. For operators."""
        access.require_operator(request.user)
        get_object_or_404(Group, name=name).delete()
        return Response(status=204)


urlpatterns = [
    path("account/", Account.as_view()),
    path("account/export/", Export.as_view()),
    path("account/erasure/", Erasure.as_view()),
    path("account/tokens/", Tokens.as_view()),
    path("account/tokens/<int:id>/", OneToken.as_view()),
    path("groups/", Groups.as_view()),
    path("groups/<path:name>/", OneGroup.as_view()),
]
