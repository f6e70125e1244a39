"""The inbox, and settling its items."""

from typing import Any, get_args

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from feedback.inbox import items, ranking, settling
from feedback.models import InboxItem, InboxSettlement
from search import access, limits
from search.api.openapi import serializer_for
from search.api.requests import Page, Strict, current_user, paged, valid
from search.models import Role

Item = serializer_for(items.Item, "InboxItem")


class InboxDecision(Strict):
    action = s.ChoiceField(get_args(settling.Choice), help_text="`renew` and `retire` are for a stale answer.")
    proposal = s.IntegerField(min_value=1, max_value=2**63 - 1, required=False, help_text="For `accept`.")
    passages = s.ListField(
        child=s.IntegerField(min_value=1, max_value=2**63 - 1),
        max_length=limits.SOURCES_PER_ANSWER,
        required=False,
        help_text="For `verify`, the answer. For `write`, its sources.",
    )
    text = s.CharField(max_length=limits.ANSWER_CHARS, required=False, help_text="For `write`, in Markdown.")
    question = s.CharField(
        max_length=limits.QUESTION_CHARS, required=False, help_text="That a written answer is shown with."
    )
    leave_out = s.ListField(
        child=s.CharField(), required=False, help_text="Wordings with another need. They become an item of their own."
    )


class Settled(s.Serializer[Any]):
    id = s.IntegerField()
    fixes = s.ListField(child=s.IntegerField(), help_text="The verified answer or the corrections that it made.")


class Inbox(APIView):
    @extend_schema(parameters=[Page], responses=paged(Item))
    def get(self, request: Request, slug: str) -> Response:
        """What needs a person in a collection that you own, by need. Those that would help most people come first."""
        collection, page = access.collection(request.user, slug, Role.OWNER), valid(Page, request.query_params)
        ranked = ranking.ranked(collection)
        shown = items.load(current_user(request), collection, ranked[page["offset"] :][: page["limit"]])
        return Response({"count": len(ranked), "results": Item(shown, many=True).data})


class Settlements(APIView):
    @extend_schema(request=InboxDecision, responses={201: Settled})
    def post(self, request: Request, slug: str, id: int) -> Response:
        """Settle or dismiss an item. The fix that it makes holds for all the item's wordings."""
        item = get_object_or_404(InboxItem, collection=access.collection(request.user, slug, Role.OWNER), pk=id)
        decision = settling.Decision(**valid(InboxDecision, request.data))
        return Response(Settled(settling.settle(current_user(request), item, decision)).data, 201)


class OneSettlement(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, id: int) -> Response:
        """Undo a settlement. Its item waits again."""
        collection = access.collection(request.user, slug, Role.OWNER)
        settling.undo(get_object_or_404(InboxSettlement, item__collection=collection, pk=id))
        return Response(status=204)
