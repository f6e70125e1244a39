"""What the chat API and MCP share."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest
from rest_framework.authentication import SessionAuthentication
from rest_framework.parsers import JSONParser
from rest_framework.renderers import BaseRenderer, JSONRenderer
from rest_framework.request import Request
from rest_framework.views import APIView

from search.api.errors import TooLarge


def origin(request: HttpRequest) -> str:
    """For links that are opened outside the site. It ends in a slash."""
    return f"{settings.WHETSTONE_URL}/" if settings.WHETSTONE_URL else request.build_absolute_uri("/")


class _AnyAsJSON(JSONParser):
    media_type = "*/*"


class ForPrograms(APIView):
    """Reached with a token and never a cookie. Clients are loose with Accept and Content-Type, so neither is read."""

    parser_classes = [_AnyAsJSON]
    largest: int  # bytes

    def get_authenticators(self) -> list[Any]:
        return [
            authenticator
            for authenticator in super().get_authenticators()
            if not isinstance(authenticator, SessionAuthentication)
        ]

    def perform_content_negotiation(self, request: Request, force: bool = False) -> tuple[BaseRenderer, str]:
        return JSONRenderer(), JSONRenderer.media_type

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if int(request.META.get("CONTENT_LENGTH") or 0) > self.largest or len(request.body) > self.largest:
            raise TooLarge(f"A request can have at most {self.largest >> 20} MB.")
