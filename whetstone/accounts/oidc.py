"""Single sign-on. django-allauth speaks OpenID Connect; this decides whose account an identity opens.

An identity is its issuer and subject, and nothing else. A name or an email address never leads to an existing account.
"""

import hashlib
import logging
import re
from itertools import count
from typing import Any

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialAccount, SocialApp, SocialLogin
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from search.parsers import clean
from whetstone.accounts import entra, grants, groups
from whetstone.accounts.actions import OWNER
from whetstone.accounts.models import Grant

log = logging.getLogger(__name__)

PROVIDER = "sso"
SESSION_SECONDS = 24 * 3600  # then the provider is asked again, about the person and their groups


class SignInRefused(Exception):
    """The message is ready to be shown."""


def name() -> str:
    """What the buttons call the provider. Blank if there is none."""
    return settings.WHETSTONE_OIDC_ISSUER and (settings.WHETSTONE_OIDC_NAME or _("single sign-on"))


def is_connected(user: User) -> bool:
    return SocialAccount.objects.filter(user=user).exists()


def made_account(user: User) -> bool:
    """Then only an operator may disconnect it, or someone who is leaving could keep it for good."""
    return Grant.objects.filter(user=user, includes_account=True).exists()


def refusal(request: HttpRequest, why: str, status: int = 403) -> HttpResponse:
    return render(request, "accounts/sign_in_failed.html", {"why": why}, status=status)


class Adapter(DefaultSocialAccountAdapter):
    def list_apps(self, request: HttpRequest, provider: str | None = None, client_id: str | None = None) -> list[Any]:
        if not settings.WHETSTONE_OIDC_ISSUER or provider not in (None, PROVIDER, "openid_connect"):
            return []
        options = {
            "server_url": settings.WHETSTONE_OIDC_ISSUER,
            "scope": list(dict.fromkeys(["openid", *settings.WHETSTONE_OIDC_SCOPES.split()])),
            "oauth_pkce_enabled": True,
        }
        client = {"client_id": settings.WHETSTONE_OIDC_CLIENT_ID, "secret": settings.WHETSTONE_OIDC_CLIENT_SECRET}
        return [SocialApp(provider="openid_connect", provider_id=PROVIDER, name=name(), settings=options, **client)]

    def populate_user(self, request: HttpRequest, sociallogin: SocialLogin, data: dict[str, Any]) -> User:
        """Called before the identity is looked up. Another issuer may give the same subject to someone else."""
        token = sociallogin.account.extra_data.get("id_token", {})
        if str(token.get("sub", "")) != sociallogin.account.uid:
            raise ImmediateHttpResponse(refusal(request, _failure_message()))
        sociallogin.account.uid = hashlib.sha256(f"{token['iss']}\n{token['sub']}".encode(errors="replace")).hexdigest()
        return sociallogin.user

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        try:
            response = _sign_in(request, sociallogin)
        except SignInRefused as refused:
            response = refusal(request, str(refused))
        except IntegrityError:  # the same person, or the same name, twice at once
            response = refusal(request, _failure_message(), 409)
        raise ImmediateHttpResponse(response)

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, error: Any = None, exception: Exception | None = None, **_more: Any
    ) -> None:
        log.warning("Single sign-on failed: %s %r", error, exception and (exception.__cause__ or exception))
        raise ImmediateHttpResponse(refusal(request, _failure_message()))


def _failure_message() -> str:
    return _("The sign-in was cancelled, or the provider's reply could not be used. Try again.")


def _too_many_groups() -> str:
    return _(
        "You are in too many groups for the sign-in provider to list, so none of them counts here. "
        "Ask whoever runs this site to have it send only the groups that are assigned to this application."
    )


def _sign_in(request: HttpRequest, arrival: SocialLogin) -> HttpResponse:
    said = arrival.account.extra_data
    claims, connecting = said.get("userinfo", {}) | said["id_token"], arrival.state.get("process") == "connect"
    claimed = _groups(claims)
    overage = not claimed and entra.has_overage(claims)
    if overage and (fetched := entra.fetch_groups(arrival.token.token)) is not None:
        claimed, overage = _group_names(fetched), False
    if overage:
        log.warning(
            "The identity provider left out the groups of subject %r, who has too many. "
            "Have it send only the groups that are assigned to this application, or app roles.",
            claims["sub"],
        )
    if known := arrival.user if arrival.is_existing else None:
        SocialAccount.objects.filter(pk=arrival.account.pk).update(extra_data={})
    if settings.WHETSTONE_OIDC_REQUIRED_GROUP not in {"", *claimed}:
        if known:
            grants.withdraw(known)
        outsider = _("You are not in the group that may use this site. Ask whoever runs it.")
        raise SignInRefused(_too_many_groups() if overage else outsider)
    if known:
        grants.renew(known, claimed)
    if connecting and not (request.user.is_authenticated and known in (None, request.user)):
        raise SignInRefused(_("That identity belongs to another account here."))
    with transaction.atomic():
        user = known or (request.user if connecting else _create_user(claims))
        assert isinstance(user, User)
        if not known:
            SocialAccount.objects.create(user=user, provider=PROVIDER, uid=arrival.account.uid)
            grants.renew(user, claimed, new_account=not connecting)
    if not user.is_active:
        raise SignInRefused(_("This account is disabled."))
    if connecting:
        messages.success(request, _("Single sign-on now opens this account."))
    else:
        login(request, user)
        request.session.set_expiry(SESSION_SECONDS)
    if overage:
        messages.error(request, _too_many_groups())
    return redirect("account" if connecting else arrival.get_redirect_url(request) or "/")


def _groups(claims: dict[str, Any]) -> set[str]:
    """A claim that is absent gives none. A dot in the claim's name may go into an object."""
    path = settings.WHETSTONE_OIDC_GROUPS_CLAIM
    claim: Any = claims
    for key in [path] if path in claims else path.split("."):
        claim = claim.get(key) if isinstance(claim, dict) else None
    return _group_names(claim if isinstance(claim, list) else [claim])


def _group_names(listed: list[Any]) -> set[str]:
    names = (clean(value).strip() for value in listed if isinstance(value, str))
    return {name for name in names if 0 < len(name) <= groups.NAME_CHARS}


def _create_user(claims: dict[str, Any]) -> User:
    """A name that is taken gets a number."""
    wished = str(claims.get("preferred_username") or str(claims.get("email") or "").partition("@")[0])
    stem = re.sub(r"[^\w.@+-]+", "-", User.normalize_username(clean(wished))).strip("-")[:140] or "user"
    alike = User.objects.filter(username__istartswith=stem).values_list("username", flat=True)
    taken = {OWNER, *(username.casefold() for username in alike)}
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return User.objects.create_user(next(candidate for candidate in names if candidate.casefold() not in taken))


@transaction.atomic
def disconnect(user: User) -> None:
    """With the groups that it gave."""
    SocialAccount.objects.filter(user=user).delete()
    Grant.objects.filter(user=user).delete()
    groups.follow_claim(user, set())
