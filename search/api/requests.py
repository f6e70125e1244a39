"""A request's user, checking its fields, and paging a list."""

from collections.abc import Callable
from functools import cache
from typing import Any, cast

from django.contrib.auth.models import User
from django.db.models import QuerySet
from drf_spectacular.utils import inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

Kind = type[serializers.Serializer[Any]]


def current_user(request: Request) -> User:
    """The API's permission class has let in nobody else."""
    return cast(User, request.user)


def valid(kind: Kind, data: Any) -> dict[str, Any]:
    serializer = kind(data=data)
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


class Strict(serializers.Serializer[Any]):
    """Refuses unknown fields, where a misspelt one would silently widen a search or make it less private."""

    def to_internal_value(self, data: Any) -> Any:
        given = super().to_internal_value(data)
        if unknown := data.keys() - self.fields.keys():
            raise serializers.ValidationError({ascii(name)[1:-1]: ["There is no such field."] for name in unknown})
        return given


class Page(serializers.Serializer[Any]):
    offset = serializers.IntegerField(min_value=0, max_value=2**31, default=0)
    limit = serializers.IntegerField(min_value=1, max_value=1000, default=100)


def paginate(request: Request, rows: QuerySet[Any], serialize: Kind | Callable[[Any], Any]) -> Response:
    """`serialize` is a serializer's class, or a function that gives a row's JSON."""
    page = valid(Page, request.query_params)
    as_json = serialize().to_representation if isinstance(serialize, type) else serialize
    results = [as_json(row) for row in rows[page["offset"] : page["offset"] + page["limit"]]]
    return Response({"count": rows.count(), "results": results})


@cache
def paged(kind: Kind) -> Any:
    """The schema of `paginate`."""
    return inline_serializer(f"{kind.__name__}Page", {"count": serializers.IntegerField(), "results": kind(many=True)})
