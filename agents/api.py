"""Your agent: its profile of you, its settings and its proposals."""

from typing import Any
from uuid import UUID

from django.http import Http404
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from agents import actions, drafts
from agents.models import Review
from agents.suggestions import Advice
from agents.summary import AgentSummary, Belief, StageTrust
from feedback.api.edits import EditList
from feedback.api.store_schema import TemplateDetail, TemplateFile
from feedback.api.templates import template_response
from search import access
from search.api.openapi import serializer_for
from search.api.requests import Strict, current_user, valid
from search.core.edits import STAGES


class AgentChoices(Strict):
    enabled = s.BooleanField(required=False)
    may_apply = s.BooleanField(required=False, help_text="It may apply edits by itself, where it has earned that.")


class AgentDetail(AgentChoices):
    beliefs = serializer_for(Belief)(many=True)
    trust = serializer_for(StageTrust)(many=True)
    weights = s.DictField(child=s.FloatField(), help_text="How much its labels count, by collection. Yours count 1.")
    calls = s.DictField(child=s.IntegerField(), help_text="Of the language model: `today` and `budget`.")


class NewRuling(Strict):
    key = s.CharField()
    ruling = s.ChoiceField(actions.RULING_KINDS)


class Proposed(s.Serializer[Any]):
    id = s.IntegerField(source="proposal.pk")
    stage = s.ChoiceField(STAGES, source="proposal.stage")
    edits = EditList(help_text="Post these to accept it.")
    reason = s.CharField(source="proposal.reason.translated")
    confidence = s.FloatField(source="proposal.confidence")
    question = s.BooleanField(source="proposal.asks", help_text="It is unsure. Answer with a label of your own.")
    preview = s.CharField(source="preview.answer", default="", help_text="The quoted answer that it would give.")


class ReviewDetail(s.Serializer[Any]):
    pending = s.BooleanField()
    outcome = s.ChoiceField(Review.Outcome.values, source="review.outcome")
    proposals = Proposed(many=True, source="open")
    applied = s.UUIDField(source="done.version.pk", default=None, help_text="The version with the agent's own edits.")


class AgentDraft(s.Serializer[Any]):
    key = s.CharField(help_text="Post this to save it.")
    earlier = s.UUIDField(source="earlier.pk", help_text="The run that you corrected in the same way.")
    template = TemplateFile(source="spec.as_json")


class DraftedTemplateReply(s.Serializer[Any]):
    draft = AgentDraft(allow_null=True)


class DraftAcceptance(Strict):
    key = s.CharField()
    title = s.CharField(required=False, help_text="In place of the agent's.")


class OwnAgent(APIView):
    @extend_schema(responses=AgentDetail)
    def get(self, request: Request) -> Response:
        """Your agent, with all that it believes of you."""
        return Response(AgentSummary(current_user(request)).as_json())

    @extend_schema(request=AgentChoices, responses=AgentDetail)
    def patch(self, request: Request) -> Response:
        """Switch it off or on, or let it apply edits."""
        actions.configure(current_user(request), **valid(AgentChoices, request.data))
        return self.get(request)

    @extend_schema(responses={204: None})
    def delete(self, request: Request) -> Response:
        """Reset it: it forgets the profile and its trust, and its feedback is erased."""
        actions.reset(current_user(request))
        return Response(status=204)


class Rulings(APIView):
    @extend_schema(request=NewRuling, responses=AgentDetail)
    def post(self, request: Request) -> Response:
        """Pin a belief, pin its opposite (`reverse`), `deny` it, or `release` it to the evidence again."""
        given = valid(NewRuling, request.data)
        actions.rule(current_user(request), given["key"], given["ruling"])
        return Response(AgentSummary(current_user(request)).as_json())


class Dismissal(APIView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, id: int) -> Response:
        """Turn a proposal down."""
        actions.dismiss(current_user(request), id)
        return Response(status=204)


class RunReview(APIView):
    @extend_schema(responses=ReviewDetail)
    def get(self, request: Request, id: UUID) -> Response:
        """What your agent made of a run of yours, and what it proposes for this version."""
        advice = Advice(request.user, access.run(request.user, id))
        if not advice.review:
            raise Http404(_("Your agent reviews only your own searches, and no private ones."))
        return Response(ReviewDetail(advice).data)


class DraftedTemplate(APIView):
    @extend_schema(responses=DraftedTemplateReply)
    def get(self, request: Request, id: UUID) -> Response:
        """The template that your agent has drafted, if you corrected this run as you did another."""
        draft = drafts.draft_for(current_user(request), access.run(request.user, id))
        return Response(DraftedTemplateReply({"draft": draft}).data)

    @extend_schema(request=DraftAcceptance, responses={201: TemplateDetail})
    def post(self, request: Request, id: UUID) -> Response:
        """Save it. It is private until you publish it."""
        user, run = current_user(request), access.run(request.user, id)
        return template_response(request, drafts.save(user, run, **valid(DraftAcceptance, request.data)).pk, 201)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: UUID) -> Response:
        """Turn it down. Your agent does not draft the same again."""
        drafts.decline(current_user(request), access.run(request.user, id))
        return Response(status=204)
