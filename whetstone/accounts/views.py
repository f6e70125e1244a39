from typing import Any, cast

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from whetstone.accounts import actions
from whetstone.accounts.forms import TokenForm, password_form

BY_LINK = "signed_in_by_link"
PAGE_METHODS = ["GET", "HEAD", "POST"]


@require_safe
@never_cache
def sign_in_link(request: HttpRequest, secret: str) -> HttpResponse:
    # Link checkers send HEAD, and browsers fetch what is being typed: neither may use the link up.
    if request.method == "HEAD":
        return HttpResponse(status=200 if actions.find_link(secret) else 410)
    if "prefetch" in request.headers.get("Sec-Purpose", ""):
        return HttpResponse(status=403)
    user = actions.use_link(secret)
    if user is None:
        return render(request, "accounts/link_expired.html", status=410)
    login(request, user)
    request.session[BY_LINK] = True
    return redirect("/")


@require_http_methods(PAGE_METHODS)
@sensitive_post_parameters()
@never_cache
@login_required
def account(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return _account_page(request)
    form = password_form(_user(request), request.POST, by_link=BY_LINK in request.session)
    if not form.is_valid():
        return _account_page(request, password_form=form)
    update_session_auth_hash(request, form.save())
    request.session.pop(BY_LINK, None)
    messages.success(request, _("Your password is saved."))
    return redirect("account")


@require_http_methods(PAGE_METHODS)
@never_cache
@login_required
def create_token(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return redirect("account")
    form = TokenForm(request.POST)
    if not form.is_valid():
        return _account_page(request, token_form=form)
    # Rendered at once: carrying the token over a redirect would store it in the session.
    return _account_page(request, new_token=actions.create_token(_user(request), form.cleaned_data["name"]))


@require_POST
@login_required
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    actions.revoke_token(get_object_or_404(_user(request).tokens, pk=token_id))
    messages.success(request, _("The token is revoked."))
    return redirect("account")


def _user(request: HttpRequest) -> User:
    return cast(User, request.user)


def _account_page(request: HttpRequest, **context: Any) -> HttpResponse:
    user = _user(request)
    defaults = {
        "password_form": password_form(user, by_link=BY_LINK in request.session),
        "token_form": TokenForm(),
        "tokens": user.tokens.all(),
    }
    return render(request, "accounts/account.html", defaults | context)
