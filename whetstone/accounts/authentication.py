"""`Authorization: Bearer TOKEN` for the API."""

from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from whetstone.accounts import actions, grants
from whetstone.accounts.models import Token


class BearerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, Token] | None:
        scheme, _space, secret = request.headers.get("Authorization", "").strip().partition(" ")
        if scheme.lower() != "bearer":
            return None
        try:
            token = actions.use_token(secret.strip())
        except grants.GrantLapsed as lapsed:
            raise AuthenticationFailed(str(lapsed)) from None
        if token is None:
            raise AuthenticationFailed(_("This token is unknown or revoked. Create one on your account page."))
        return token.user, token

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = BearerAuthentication
    name = "bearerToken"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "From `whetstone token` or the account page."}
