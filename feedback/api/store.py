"""Buying, reviewing and moderating templates, and the wallet."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from feedback.api import store_schema as schema
from feedback.api.templates import template_response
from feedback.store import moderation, purchases, queries, removals, wallet
from search import access
from search.api.requests import Page, current_user, paged, paginate, valid


class Purchases(APIView):
    @extend_schema(request=schema.Buying, responses=schema.TemplateDetail)
    def post(self, request: Request, id: int) -> Response:
        """Buy and install it. A repeat charges nothing."""
        purchases.buy(queries.listing(current_user(request), id), **valid(schema.Buying, request.data))
        return template_response(request, id)


class Installation(APIView):
    @extend_schema(request=schema.Installing, responses=schema.TemplateDetail)
    def put(self, request: Request, id: int) -> Response:
        """With `automatic`, each question that it fits gets a child run at once, which the run's versions list."""
        purchases.install(queries.listing(current_user(request), id), **valid(schema.Installing, request.data))
        return template_response(request, id)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        purchases.uninstall(queries.listing(current_user(request), id))
        return Response(status=204)


class Removals(APIView):
    @extend_schema(operation_id="list_template_removals", responses=schema.TemplateRemoval(many=True))
    def get(self, request: Request) -> Response:
        """Templates that you had bought or installed, and that went with their authors' accounts."""
        return Response(schema.TemplateRemoval(removals.notices(current_user(request)), many=True).data)

    @extend_schema(operation_id="dismiss_template_removals", responses={204: None})
    def delete(self, request: Request) -> Response:
        removals.dismiss(current_user(request))
        return Response(status=204)


class Reviews(APIView):
    @extend_schema(parameters=[Page], responses=paged(schema.TemplateReview))
    def get(self, request: Request, id: int) -> Response:
        return paginate(request, queries.listing(current_user(request), id).reviews, schema.TemplateReview)

    @extend_schema(request=schema.TemplateReview, responses=schema.TemplateDetail)
    def put(self, request: Request, id: int) -> Response:
        """Your own review, once you have used the template."""
        moderation.review(queries.listing(current_user(request), id), **valid(schema.TemplateReview, request.data))
        return template_response(request, id)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        moderation.retract(queries.listing(current_user(request), id))
        return Response(status=204)


class NewReport(APIView):
    @extend_schema(request=schema.Reporting, responses={204: None})
    def post(self, request: Request, id: int) -> Response:
        moderation.report(queries.listing(current_user(request), id), **valid(schema.Reporting, request.data))
        return Response(status=204)


class Reports(APIView):
    @extend_schema(parameters=[Page], responses=paged(schema.OpenReport))
    def get(self, request: Request) -> Response:
        """For operators."""
        return paginate(request, moderation.reports(current_user(request)), schema.OpenReport)


class Decision(APIView):
    @extend_schema(request=schema.Deciding, responses={204: None})
    def post(self, request: Request, id: int) -> Response:
        """For operators. To uphold a report hides what it is about."""
        access.require_operator(request.user)
        moderation.decide(current_user(request), id, **valid(schema.Deciding, request.data))
        return Response(status=204)


class Hidden(APIView):
    @extend_schema(request=schema.Hiding, responses={204: None})
    def put(self, request: Request, id: int) -> Response:
        """For operators."""
        access.require_operator(request.user)
        moderation.hide(current_user(request), id, **valid(schema.Hiding, request.data))
        return Response(status=204)


class Settings(APIView):
    @extend_schema(responses=schema.StoreSettings)
    def get(self, request: Request) -> Response:
        return Response({"prices": queries.has_prices()})

    @extend_schema(request=schema.StoreSettings, responses=schema.StoreSettings)
    def put(self, request: Request) -> Response:
        """For operators."""
        moderation.set_prices(current_user(request), **valid(schema.StoreSettings, request.data))
        return self.get(request)


class Wallet(APIView):
    @extend_schema(responses=schema.WalletTotals)
    def get(self, request: Request) -> Response:
        return Response(wallet.totals(current_user(request)))


class WalletEntries(APIView):
    @extend_schema(parameters=[Page], responses=paged(schema.WalletEntry))
    def get(self, request: Request) -> Response:
        """Newest first, each with its reason."""
        entries = wallet.entries(current_user(request))
        return paginate(request, entries, lambda entry: schema.WalletEntry(wallet.line(entry)).data)
