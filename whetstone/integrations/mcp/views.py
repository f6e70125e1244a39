from typing import cast

from asgiref.sync import async_to_sync
from django.contrib.auth.models import User
from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request

from whetstone.integrations.views import ForPrograms, origin


@extend_schema(exclude=True)
class Endpoint(ForPrograms):
    largest = 1 << 20

    def post(self, request: Request) -> HttpResponse:
        from whetstone.integrations.mcp import server  # the SDK takes most of a second to import

        user, site = cast(User, request.user), origin(request)
        if request.headers.get("Origin", site).rstrip("/") != site.rstrip("/"):
            raise PermissionDenied("MCP takes no requests from the pages of other sites.")
        return async_to_sync(server.respond)(request, lambda tool: tool.call(user, site))
