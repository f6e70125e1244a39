"""Making, finding and using templates."""

from collections.abc import Callable
from uuid import UUID

from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from feedback.api import store_schema as schema
from feedback.models import Template
from feedback.schemas import template_spec
from feedback.store import authoring, drafting, offers, queries, usage
from search import access
from search.api import idempotency
from search.api.requests import Page, current_user, paged, paginate, valid
from search.api.runs import RunDetail, RunView, reply_with
from search.pages.requests import number
from search.runs.actions import Asker, count_request


def template_response(request: Request, template_id: int, status: int = 200) -> Response:
    return Response(schema.TemplateDetail(queries.listing(current_user(request), template_id)).data, status)


def _create_once(request: Request, make: Callable[[], Template]) -> Response:
    return template_response(request, idempotency.once(request, lambda: make().pk), 201)


class Templates(APIView):
    @extend_schema(
        operation_id="list_templates", parameters=[Page, schema.StoreQuery], responses=paged(schema.TemplateListing)
    )
    def get(self, request: Request) -> Response:
        """Those that you may see, by default the best proven first."""
        user = current_user(request)
        templates = queries.browse(user, **valid(schema.StoreQuery, request.query_params))
        return paginate(request, templates, lambda row: schema.TemplateListing(queries.Listing(row, user)).data)

    @extend_schema(request=schema.TemplateFile, parameters=[idempotency.HEADER], responses={201: schema.TemplateDetail})
    def post(self, request: Request) -> Response:
        """Import a template. It is private until you publish it."""
        given = template_spec.checked(request.data)
        return _create_once(request, lambda: authoring.import_template(current_user(request), given))


class OneTemplate(APIView):
    @extend_schema(responses=schema.TemplateDetail)
    def get(self, request: Request, id: int) -> Response:
        return template_response(request, id)

    @extend_schema(request=schema.TemplateFile, responses=schema.TemplateDetail)
    def put(self, request: Request, id: int) -> Response:
        """Save a new version. Others get it once you publish it."""
        authoring.revise(queries.own(current_user(request), id), template_spec.checked(request.data))
        return template_response(request, id)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        authoring.delete(queries.own(current_user(request), id))
        return Response(status=204)


class Export(APIView):
    @extend_schema(parameters=[OpenApiParameter("version", int)], responses=schema.TemplateFile)
    def get(self, request: Request, id: int) -> Response:
        listing, wanted = queries.listing(current_user(request), id), request.query_params.get("version")
        version = (
            None if wanted is None else get_object_or_404(listing.versions, number=min(number(wanted) or 0, 2**30))
        )
        return Response(listing.unlocked_spec(version).as_json())


class Forks(APIView):
    @extend_schema(request=None, parameters=[idempotency.HEADER], responses={201: schema.TemplateDetail})
    def post(self, request: Request, id: int) -> Response:
        """Make a private copy that credits its author. A buyer who forks gives up a refund."""
        return _create_once(request, lambda: authoring.fork(queries.listing(current_user(request), id)))


class Publication(APIView):
    @extend_schema(responses=schema.Disclosure)
    def get(self, request: Request, id: int) -> Response:
        """What publishing the latest version would reveal."""
        return Response(schema.Disclosure(authoring.disclosure(queries.own(current_user(request), id))).data)

    @extend_schema(request=schema.Publishing, responses=schema.TemplateDetail)
    def put(self, request: Request, id: int) -> Response:
        authoring.publish(queries.own(current_user(request), id), **valid(schema.Publishing, request.data))
        return template_response(request, id)


class Draft(APIView):
    @extend_schema(responses=schema.TemplateFile)
    def get(self, request: Request, id: UUID) -> Response:
        """The run's edits as a template, with proposed slots. Give it a title and post it back."""
        count_request(Asker(request.user))
        return Response(drafting.draft(current_user(request), access.run(request.user, id)).spec.as_json())

    @extend_schema(request=schema.TemplateFile, parameters=[idempotency.HEADER], responses={201: schema.TemplateDetail})
    def post(self, request: Request, id: UUID) -> Response:
        run, given = access.run(request.user, id), template_spec.checked(request.data)
        return _create_once(request, lambda: authoring.save_run(current_user(request), run, given))


class Offers(APIView):
    @extend_schema(operation_id="list_template_offers", responses=schema.TemplateOffer(many=True))
    def get(self, request: Request, id: UUID) -> Response:
        """Up to three templates that fit the run's question, and would improve its answer."""
        user, run = current_user(request), access.run(request.user, id)
        offers.count_request(user)
        offered = offers.select_offers(user, run, offers.matching_offers(user, run))
        return Response(schema.TemplateOffer(offered, many=True).data)


class Application(RunView):
    @extend_schema(responses={(200, "application/json"): schema.TemplatePreview})
    def get(self, request: Request, id: UUID, template: int) -> Response:
        """What the template would make of the run. Nothing is stored. Parameters such as `slots.A` fill its slots."""
        listing, run = queries.listing(current_user(request), template), access.run(request.user, id)
        offer = usage.require_offer(listing, run, template_spec.slots_among(request.query_params.dict()) or None)
        return Response(schema.TemplatePreview(offer).data)

    @extend_schema(request=schema.SlotValues, parameters=[idempotency.HEADER], responses={201: RunDetail})
    def post(self, request: Request, id: UUID, template: int) -> HttpResponseBase:
        """Apply it. The reply is an ordinary child run."""
        listing, run = queries.listing(current_user(request), template), access.run(request.user, id)
        slots = valid(schema.SlotValues, request.data).get("slots")
        return reply_with(request, lambda: usage.apply(listing, run, slots))
