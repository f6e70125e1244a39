"""Every write to users and their credentials."""

import secrets
from copy import deepcopy
from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils import timezone

from search import table_cache
from search.encryption import digest_of
from search.messages import Problem
from whetstone.accounts import grants
from whetstone.accounts.models import SignInLink, Token
from whetstone.runtime.console import say

OWNER = "owner"
LINK_LIFETIME = timedelta(hours=1)
# A busy script would otherwise write the same row on every request.
LAST_USED_PRECISION = timedelta(minutes=5)


def ensure_user(username: str, *, announce: bool = False) -> User:
    """The user of that name, created if new. `owner` is staff: an operator of the installation."""
    username = User.normalize_username(username)
    try:
        User(username=username).clean_fields(exclude=["password"])
    except ValidationError:
        raise Problem("A username has 1 to 150 letters, digits and @ . + - _ characters.") from None
    defaults = {"password": make_password(None), "is_staff": username == OWNER}
    user, created = User.objects.get_or_create(username=username, defaults=defaults)
    if created and announce:
        say(f"There was no account '{username}', so it has been created.")
    return user


def create_token(user: User, name: str = "") -> str:
    _require_active(user)
    secret = f"wst_{secrets.token_urlsafe(32)}"
    Token.objects.create(user=user, digest=digest_of(secret), hint=secret[:10], name=name)
    return secret


def use_token(secret: str) -> Token | None:
    """Raises `grants.Lapsed`."""
    token = deepcopy(_token_with(digest_of(secret)))  # its user is this request's to change
    if token and (grant := grants.lapsed_grant(token.user)):
        raise grants.GrantLapsed(grants.how_to_renew(grant))
    now = timezone.now()
    if token and (token.last_used is None or now - token.last_used > LAST_USED_PRECISION):
        Token.objects.filter(pk=token.pk).update(last_used=now)
    return token


@table_cache.cached(Token, User)
def _token_with(digest: str) -> Token | None:
    return Token.objects.select_related("user").filter(digest=digest, user__is_active=True).first()


def revoke_token(token: Token) -> None:
    token.delete()


def create_link(user: User) -> str:
    """The path of a link that signs the user in once."""
    _require_active(user)
    now = timezone.now()
    SignInLink.objects.filter(expires__lte=now).delete()
    secret = secrets.token_hex(24)
    SignInLink.objects.create(user=user, digest=digest_of(secret), expires=now + LINK_LIFETIME)
    return reverse("sign-in-link", args=[secret])


def find_link(secret: str) -> SignInLink | None:
    links = SignInLink.objects.select_related("user").filter(expires__gt=timezone.now(), user__is_active=True)
    return links.filter(digest=digest_of(secret)).first()


def use_link(secret: str) -> User | None:
    link = find_link(secret)
    if link is None:
        return None
    # Of two requests that race, only one deletes the row.
    deleted, _ = link.delete()
    return link.user if deleted else None


def _require_active(user: User) -> None:
    if not user.is_active:
        raise Problem("The account '%(username)s' is disabled.", username=user.username)
    if (grant := grants.lapsed_grant(user)) and grant.includes_account:
        raise Problem(
            "The access of '%(username)s' has lapsed. Single sign-on renews it, "
            "or `whetstone login %(username)s --disconnect` makes the account a local one.",
            username=user.username,
        )
