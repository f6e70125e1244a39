"""Client authentication at the token endpoint (OpenID Connect Core, section 9)."""

from typing import Any
from urllib.parse import quote_plus

from allauth.socialaccount.models import SocialApp
from allauth.socialaccount.providers.oauth2.client import OAuth2Client, OAuth2Error
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.conf import settings
from django.http import HttpRequest

BASIC, POST = "client_secret_basic", "client_secret_post"


class TokenExchange(OpenIDConnectOAuth2Adapter):
    """Discovery lists what a provider supports, but not which method this client is registered with."""

    def get_access_token_data(
        self, request: HttpRequest, app: SocialApp, client: OAuth2Client, pkce_code_verifier: str | None = None
    ) -> Any:
        refusals = []
        for method in self._methods(app):
            client.basic_auth = method == BASIC
            encode = quote_plus if client.basic_auth else str  # RFC 6749, 2.3.1
            client.consumer_key, client.consumer_secret = encode(app.client_id), encode(app.secret)
            try:
                return super().get_access_token_data(request, app, client, pkce_code_verifier)
            except OAuth2Error as error:
                refusals.append(f"{method}: {error}")
        raise OAuth2Error("; ".join(refusals))

    def _methods(self, app: SocialApp) -> list[str]:
        """In the order to try them. A provider that lists none takes the standard's default."""
        if settings.WHETSTONE_OIDC_AUTH_METHOD:
            return [settings.WHETSTONE_OIDC_AUTH_METHOD]
        if not app.secret:  # a public client only names itself, in the form
            return [POST]
        listed = self.openid_config.get("token_endpoint_auth_methods_supported") or []
        return [method for method in (BASIC, POST) if method in listed] or [BASIC, POST]
