"""The store's own pages, and the wallet."""

from collections import Counter
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from feedback.pages.store_forms import PricesForm, ReviewForm
from feedback.store import (
    answer_rewards,
    describe,
    ledger,
    moderation,
    purchases,
    queries,
    removals,
    settlement,
    wallet,
)
from search import access
from search.pages.flash_messages import flashing
from search.pages.requests import number, page, paginate, signed_in, text_parameter

_NEWCOMERS, _TAGS, _REVIEWS = 3, 12, 50


@page("GET")
def browse(request: HttpRequest, author: str = "") -> HttpResponse:
    user = signed_in(request)
    given = {name: text_parameter(request, name)[:200] for name in ("q", "tag", "only", "sort")}
    templates = queries.browse(user, author=author, **given)
    if given.get("only") != "installed":
        templates = queries.with_local_starters(templates, given.get("q", "") + given.get("tag", ""))
    rows = paginate(request, templates)
    listings = [queries.Listing(template, user) for template in rows]
    whole = rows.number == 1 and not (author or any(given.values()))
    new = queries.browse(user, only="newcomers", sort="new").exclude(author=user)[: _NEWCOMERS if whole else 0]
    tags = Counter(tag for listing in listings for tag in listing.about.tags).most_common(_TAGS)
    newcomers = [queries.Listing(template, user) for template in new]
    others = [listing for listing in listings if listing.template not in new]
    lists = {"rows": rows, "listings": others, "newcomers": newcomers}
    filters = {"tags": [tag for tag, _count in tags], "author": author, "words": given["q"], "given": given}
    return render(request, "store/browse.html", {**lists, **filters})


@page("GET", "POST")
def one(request: HttpRequest, template_id: int) -> HttpResponse:
    """A POST does what its `do` says."""
    listing = queries.listing(signed_in(request), template_id)
    own_review = listing.reviews.filter(user=listing.user).first()
    if request.method == "POST":
        form, done = request.POST, request.POST.get("do")
        said = {"report": _("Reported. An operator will look at it."), "buy": _("Bought and installed.")}
        with flashing(request, said.get(done or "", _("Saved."))):
            match done:
                case "buy":
                    purchases.buy(listing, number(form.get("price")) or 0)
                case "install" | "automate":
                    purchases.install(listing, automatic=done == "automate")
                case "uninstall":
                    purchases.uninstall(listing)
                case "review":
                    moderation.review(listing, **ReviewForm(own_review, form).require_valid().cleaned_data)
                case "retract":
                    moderation.retract(listing)
                case "report":
                    moderation.report(listing, form.get("reason", ""), number(form.get("review")))
        return redirect("template", template_id)
    context = {
        "listing": listing,
        "steps": None if listing.is_locked else describe.steps(listing.unlocked_spec()),
        "reviews": listing.reviews[:_REVIEWS],
        "own_review": own_review,
        "review_form": ReviewForm(own_review),
        "collections": access.collections(listing.user).order_by("name"),
        "balance": ledger.account(listing.user.pk).balance,
    }
    return render(request, "store/template.html", context)


@page("POST")
def dismiss_removals(request: HttpRequest) -> HttpResponse:
    """It goes back to the `run` under which they were shown, if any."""
    removals.dismiss(signed_in(request))
    try:
        return redirect("run", UUID(request.POST.get("run", "")))
    except ValueError:
        return redirect("store")


@page("GET")
def credits(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    rows = paginate(request, wallet.entries(user))
    rules = {"rewards": settlement.REWARDS, "release": settlement.MOST_FOR_A_RELEASE, "cap": ledger.PAIR_CAP}
    rules |= {"answer": answer_rewards.REWARD, "answer_cap": answer_rewards.AUTHOR_CAP}
    context = {"rows": rows, "lines": [*map(wallet.line, rows)], "prices": queries.has_prices(), **wallet.totals(user)}
    return render(request, "store/wallet.html", context | rules)


@page("GET", "POST")
def moderate(request: HttpRequest) -> HttpResponse:
    operator, form = signed_in(request), request.POST
    rows, stored = paginate(request, moderation.reports(operator)), {"prices": queries.has_prices()}
    if request.method == "POST":
        with flashing(request, _("Saved.")):
            if report := number(form.get("report")):
                moderation.decide(operator, report, "uphold" in form, form.get("reason", ""))
            elif restored := number(form.get("restore")):
                moderation.hide(operator, restored, "")
            elif changes := PricesForm(form, initial=stored).require_valid().changes():
                moderation.set_prices(operator, **changes)
        return redirect("moderation")
    reports = [(row, describe.steps(row.template.published.spec.unbound)) for row in rows if row.template.published]
    context = {"rows": rows, "reports": reports, "hidden": moderation.hidden_templates(operator), **stored}
    return render(request, "store/moderation.html", context | {"form": PricesForm(initial=stored)})
