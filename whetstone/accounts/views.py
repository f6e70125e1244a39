from typing import Any

from django.contrib import messages
from django.contrib.auth import login, logout, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from search.pages.confirmations import is_confirmed
from search.pages.forms.collections import showing_errors
from search.pages.repeats import secret_once
from search.pages.requests import page, signed_in, with_headers
from whetstone.accounts import actions, erasure, grants, oidc
from whetstone.accounts import export as accounts_export
from whetstone.accounts.forms import (
    ErasureForm,
    SignInForm,
    TokenForm,
    count_attempt,
    erasure_counts,
    password_form,
    save_password,
)

BY_LINK = "signed_in_by_link"
PAGE_METHODS = ["GET", "HEAD", "POST"]


class SignIn(LoginView):
    template_name = "accounts/login.html"
    form_class = SignInForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(provider=oidc.name(), **kwargs)

    def form_invalid(self, form: Any) -> HttpResponse:
        response = super().form_invalid(form)
        if form.busy:
            response.status_code = 429
        return with_headers(response, form.busy.headers if form.busy else {})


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


@sensitive_post_parameters()
@page("GET", "POST")
@login_required
def account(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return _account_page(request)
    form = password_form(signed_in(request), request.POST, by_link=BY_LINK in request.session)
    if "old_password" in form.fields:
        count_attempt(f"change:{request.user.pk}")
    if not form.is_valid():
        return _account_page(request, password_form=form)
    update_session_auth_hash(request, save_password(form))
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
    if token := secret_once(request, lambda: actions.create_token(signed_in(request), form.cleaned_data["name"])):
        return _account_page(request, new_token=token)
    messages.error(request, _("That was created already, and is shown only once. If you missed it, revoke it."))
    return redirect("account")


@require_POST
@login_required
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    actions.revoke_token(get_object_or_404(signed_in(request).tokens, pk=token_id))
    messages.success(request, _("The token is revoked."))
    return redirect("account")


@page("GET")
def export(request: HttpRequest) -> HttpResponseBase:
    return accounts_export.download(signed_in(request))


@page("GET", "POST")
def erase(request: HttpRequest) -> HttpResponse:
    user, form = signed_in(request), ErasureForm(request.POST if request.method == "POST" else None)
    counts = erasure_counts(user) | {"shared": len(erasure.holdings_of(user).shared)}
    if form.is_valid() and is_confirmed(request, **counts):
        with showing_errors(form):
            erasure.erase(user, **form.cleaned_data)
            logout(request)
            messages.success(request, _("Your account is erased."))
            return redirect("login")
    if not (holdings := erasure.holdings_of(user)).shared:
        del form.fields["delete_shared"]
    context = {"form": form, "holdings": holdings, "counts": counts}
    return render(request, "accounts/erase.html", context, status=400 if form.errors else 200)


def _account_page(request: HttpRequest, **context: Any) -> HttpResponse:
    user = signed_in(request)
    defaults = {
        "password_form": password_form(user, by_link=BY_LINK in request.session),
        "token_form": TokenForm(),
        "tokens": user.tokens.all(),
        "groups": user.groups.order_by("name"),
        "provider": oidc.name(),
        "connected": oidc.is_connected(user),
        "may_disconnect": not oidc.made_account(user),
        "lapsed": grants.lapsed_grant(user),
        "expiry": grants.expiry(user),
    }
    return render(request, "accounts/account.html", defaults | context)
