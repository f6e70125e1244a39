"""To the identity provider and back."""

import logging

from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView
from allauth.socialaccount.providers.openid_connect import views as allauth
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST
from requests import RequestException

from search.pages.requests import signed_in
from whetstone.accounts import oidc
from whetstone.accounts.oidc_client import TokenExchange

log = logging.getLogger(__name__)

_FAULTS = (RequestException, KeyError)  # no reply, or one that lacks a field


@require_POST
@never_cache
def start_sign_in(request: HttpRequest, provider_id: str) -> HttpResponse:
    """A page that moves on by itself: the content security policy lets no form lead to another site."""
    try:
        response = allauth.login(request, provider_id)
    except _FAULTS as error:
        return _unreachable(request, error)
    if not (url := response.get("Location")):
        return response
    response = render(request, "accounts/leaving.html", {"url": url, "provider": oidc.name()})
    response["Refresh"] = f"0; url={url}"
    return response


@require_GET
@never_cache
def callback(request: HttpRequest, provider_id: str) -> HttpResponse:
    if provider_id != oidc.PROVIDER or not oidc.name():
        raise Http404
    try:
        return OAuth2CallbackView.adapter_view(TokenExchange(request, provider_id))(request)
    except _FAULTS as error:
        return _unreachable(request, error)


@require_POST
@login_required
def disconnect(request: HttpRequest) -> HttpResponse:
    if oidc.made_account(user := signed_in(request)):
        messages.error(request, _("Single sign-on made this account, so only an operator can disconnect it."))
    elif user.has_usable_password():
        oidc.disconnect(user)
        messages.success(request, _("Single sign-on no longer opens this account."))
    else:
        messages.error(request, _("Set a password first, or you could not sign in again."))
    return redirect("account")


def _unreachable(request: HttpRequest, error: Exception) -> HttpResponse:
    log.warning("The identity provider cannot be used: %r", error)
    return oidc.refusal(
        request, _("The sign-in provider cannot be reached. Try again, or tell whoever runs this site."), 503
    )
