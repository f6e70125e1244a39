from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from search import access, plugins
from search.api import idempotency
from search.api.requests import Page, current_user, paged, paginate, valid
from search.collections import actions
from search.ingest import queue
from search.models import Collection, Role


class CollectionChange(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=120, required=False)
    description = serializers.CharField(max_length=500, required=False, allow_blank=True)
    public = serializers.BooleanField(required=False, help_text="Anyone who can reach the server may search it.")
    languages = serializers.ChoiceField(Collection.Languages.values, required=False)
    encoder = serializers.CharField(
        max_length=200,
        required=False,
        allow_blank=True,
        help_text="Blank, or a name from `encoders/`. Any other is for operators only.",
    )
    reranker = serializers.CharField(max_length=200, required=False, allow_blank=True, help_text="Operators only.")
    generator = serializers.CharField(max_length=200, required=False, allow_blank=True, help_text="Operators only.")
    methods = serializers.DictField(child=serializers.CharField(), required=False, help_text="Stage to method.")


class NewCollection(CollectionChange):
    slug = serializers.SlugField(max_length=64)


class CollectionSummary(NewCollection):
    owner = serializers.CharField(source="owner.username")


class CollectionDetail(CollectionSummary):
    documents = serializers.IntegerField(source="progress.documents")
    passages = serializers.IntegerField(source="progress.passages")
    pending = serializers.IntegerField(help_text="Jobs that are due or running, apart from agents' reviews.")
    failed = serializers.IntegerField(source="progress.failed", help_text="Documents that could not be added.")
    stalled = serializers.CharField(
        source="progress.stalled", allow_blank=True, help_text="Why indexing waits for the embedding server."
    )
    index_error = serializers.CharField(source="progress.index_error", help_text="Why a new index was not built.")

    def to_representation(self, collection: Any) -> Any:
        # A training can start an index, and an index can leave the memory with work, so learning is asked twice.
        before = plugins.pending(collection)
        collection.progress = queue.progress(collection)
        collection.pending = collection.progress.pending + max(before, plugins.pending(collection))
        return super().to_representation(collection)


class Collections(APIView):
    @extend_schema(operation_id="list_collections", parameters=[Page], responses=paged(CollectionSummary))
    def get(self, request: Request) -> Response:
        """The collections that you may search."""
        return paginate(request, access.collections(request.user).select_related("owner"), CollectionSummary)

    @extend_schema(request=NewCollection, parameters=[idempotency.HEADER], responses={201: CollectionDetail})
    def post(self, request: Request) -> Response:
        """Make a collection. You own it."""
        fields, owner = valid(NewCollection, request.data), current_user(request)
        return Response(idempotency.once(request, lambda: CollectionDetail(actions.create(owner, **fields)).data), 201)


class OneCollection(APIView):
    @extend_schema(responses=CollectionDetail)
    def get(self, request: Request, slug: str) -> Response:
        """A collection, with how much is in it and how much work is pending."""
        return Response(CollectionDetail(access.collection(request.user, slug)).data)

    @extend_schema(request=CollectionChange, responses=CollectionDetail)
    def patch(self, request: Request, slug: str) -> Response:
        """Change its settings."""
        collection = access.collection(request.user, slug, Role.OWNER)
        actions.update(collection, current_user(request), **valid(CollectionChange, request.data))
        return Response(CollectionDetail(collection).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        """Delete it, with its documents and runs."""
        actions.delete(access.collection(request.user, slug, Role.OWNER))
        return Response(status=204)
