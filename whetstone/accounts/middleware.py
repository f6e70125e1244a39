"""Hold sessions to their grants, however they were signed in."""

from django.contrib import messages
from django.contrib.auth.middleware import get_user
from django.contrib.auth.models import AnonymousUser, User
from django.http import HttpRequest, HttpResponseBase
from django.utils.functional import SimpleLazyObject

from whetstone.accounts import grants
from whetstone.http.middleware import Handler

_TOLD = "told_of_lapse"


def check_grant(get_response: Handler) -> Handler:
    """The user stays lazy, so a request that needs none does not need the database."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        request.user = SimpleLazyObject(lambda: _checked_user(request))  # type: ignore[assignment]
        return get_response(request)

    return middleware


def _checked_user(request: HttpRequest) -> User | AnonymousUser:
    user = get_user(request)
    if not (isinstance(user, User) and (grant := grants.lapsed_grant(user))):
        request.session.pop(_TOLD, None)
        return user
    if grant.includes_account:
        request.session.flush()
        messages.error(request, grants.how_to_renew(grant))
        return AnonymousUser()
    if _TOLD not in request.session:
        request.session[_TOLD] = True
        messages.error(request, grants.how_to_renew(grant))
    return user
