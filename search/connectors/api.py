from typing import Any

from django.conf import settings
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from search import access, limits
from search.api import idempotency
from search.api.openapi import serializer_for
from search.api.requests import Page, Strict, current_user, paged, paginate, valid
from search.connectors import actions, registry
from search.connectors.models import Forge, WebSearch
from search.connectors.reports import Fault, report
from search.models import Role


def _number(name: str, meaning: str) -> serializers.IntegerField:
    low, high = actions.RANGES[name]
    return serializers.IntegerField(min_value=low, max_value=high, required=False, help_text=meaning)


class SourceChange(Strict):
    minutes = _number("minutes", "Between syncs. By default 1 for a folder, 15 for a repository and 1440 for a site.")
    depth = _number("depth", "Links to follow from the start or a sitemap's page.")
    pages = _number("pages", "Addresses to visit in one crawl.")
    rate = _number("rate", "Requests a minute.")
    images = serializers.BooleanField(required=False, help_text="Read a folder's or a repository's images too.")
    documents_only = serializers.BooleanField(required=False, help_text="Leave out code, data, mail and archives.")
    branch = serializers.CharField(required=False, allow_blank=True, help_text="Empty for the repository's default.")
    paths = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Patterns that choose a repository's files."
    )
    forge = serializers.ChoiceField(
        Forge.choices, required=False, allow_blank=True, help_text="What hosts it, if its address does not tell."
    )
    token = serializers.CharField(
        required=False, allow_blank=True, write_only=True, help_text="Reads a private repository. Empty to forget it."
    )
    paused = serializers.BooleanField(required=False)


class NewSource(SourceChange):
    location = serializers.CharField(
        max_length=limits.SOURCE_CHARS, help_text="A web address or, from an operator, a folder's full path."
    )
    kind = serializers.CharField(
        required=False, help_text="`folder`, `site` or `git`. By default the location tells, as by ending in `.git`."
    )

    def validate_kind(self, kind: str) -> str:
        return str(serializers.ChoiceField([connector.KIND for connector in registry.CONNECTORS]).run_validation(kind))


SourceFault = serializer_for(Fault, "SourceFault")


class SourceState(NewSource):
    id = serializers.IntegerField()
    kind = serializers.CharField(help_text="`folder`, `site` or `git`.")
    has_token = serializers.BooleanField()
    commit = serializers.CharField(help_text="That a repository was last synced to. Empty while it is between two.")
    status = serializers.CharField(help_text="`waiting`, `syncing`, `synced`, `failed` or `paused`.")
    error = serializers.CharField(help_text="Why the last sync was incomplete.")
    synced = serializers.DateTimeField(allow_null=True, help_text="When the last sync ended.")
    due = serializers.DateTimeField()
    changed = serializers.IntegerField(help_text="Files or pages that the latest sync found new or changed.")
    removed = serializers.IntegerField()
    documents = serializers.IntegerField(source="report.documents")
    failed = serializers.IntegerField(source="report.failed", help_text="Files or pages that could not be read.")
    faults = SourceFault(source="report.faults", many=True, help_text="The first of those.")

    def to_representation(self, source: Any) -> Any:
        source.report = report(source)
        return super().to_representation(source)


class Removal(serializers.Serializer[Any]):
    keep_documents = serializers.BooleanField(default=False)


class WebSwitch(serializers.Serializer[Any]):
    enabled = serializers.BooleanField()
    available = serializers.BooleanField(read_only=True, help_text="Whether the server has a SearXNG.")


class Sources(APIView):
    @extend_schema(operation_id="list_sources", parameters=[Page], responses=paged(SourceState))
    def get(self, request: Request, slug: str) -> Response:
        """The watched folders, crawled sites and Git repositories."""
        return paginate(request, access.collection(request.user, slug, Role.OWNER).sources.all(), SourceState)

    @extend_schema(request=NewSource, parameters=[idempotency.HEADER], responses={201: SourceState})
    def post(self, request: Request, slug: str) -> Response:
        """Crawl a site, watch a folder or follow a Git repository. Its first sync starts at once."""
        collection, by = access.collection(request.user, slug, Role.OWNER), current_user(request)
        fields = valid(NewSource, request.data)
        return Response(idempotency.once(request, lambda: SourceState(actions.add(collection, by, **fields)).data), 201)


class OneSource(APIView):
    @extend_schema(responses=SourceState)
    def get(self, request: Request, slug: str, id: int) -> Response:
        """A source, with its status and errors."""
        return Response(SourceState(actions.find(request.user, slug, id)).data)

    @extend_schema(request=SourceChange, responses=SourceState)
    def patch(self, request: Request, slug: str, id: int) -> Response:
        """Change its options, or pause it."""
        source = actions.find(request.user, slug, id)
        actions.update(source, **valid(SourceChange, request.data))
        return Response(SourceState(source).data)

    @extend_schema(parameters=[Removal], responses={204: None})
    def delete(self, request: Request, slug: str, id: int) -> Response:
        """Remove it, with its documents unless they are to be kept."""
        actions.remove(actions.find(request.user, slug, id), **valid(Removal, request.query_params.dict()))
        return Response(status=204)


class SourceSync(APIView):
    @extend_schema(request=None, parameters=[idempotency.HEADER], responses={202: SourceState})
    def post(self, request: Request, slug: str, id: int) -> Response:
        """Sync it now. The collection's `pending` counts it until it is done."""
        source = actions.find(request.user, slug, id)
        idempotency.once(request, lambda: actions.sync_now(source))
        return Response(SourceState(source).data, 202)


class Web(APIView):
    @extend_schema(responses=WebSwitch)
    def get(self, request: Request, slug: str) -> Response:
        """Whether this collection's searches ask the web too."""
        enabled = WebSearch.objects.filter(collection=access.collection(request.user, slug)).exists()
        return Response({"enabled": enabled, "available": bool(settings.WHETSTONE_SEARXNG_URL)})

    @extend_schema(request=WebSwitch, responses=WebSwitch)
    def put(self, request: Request, slug: str) -> Response:
        """Switch web search on or off."""
        actions.switch_web(access.collection(request.user, slug, Role.OWNER), valid(WebSwitch, request.data)["enabled"])
        return self.get(request, slug)
