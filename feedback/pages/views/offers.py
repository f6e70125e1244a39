"""Templates beside an answer."""

from datetime import timedelta
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django_htmx.http import HttpResponseClientRedirect

from feedback.models import Use
from feedback.schemas.template_spec import slots_among
from feedback.store import offers, purchases, queries, usage
from search import access
from search.models import Run
from search.pages.flash_messages import flashing
from search.pages.requests import number, page, paginate, signed_in, text_parameter
from search.runs import execution

_JUST_ASKED = timedelta(minutes=2)


@page("GET")
def offer_panel(request: HttpRequest, run_id: UUID) -> HttpResponse:
    """The page of a question just asked moves on to the version that an automatic template makes of it, once."""
    run = access.run(request.user, run_id)
    if not request.user.is_authenticated:  # a visitor who follows a link has no store
        return HttpResponse()
    user = signed_in(request)
    offers.count_request(user)
    uses = Use.objects.filter(
        family=run.family, user=user, template__in=queries.visible_templates(user)
    ).select_related("template")
    if run.user_id == user.pk and not run.parent_id and timezone.now() - run.created < _JUST_ASKED:
        made = uses.filter(automatic=True, run__isnull=False).first()
        if made and request.session.get("templated") != made.pk:
            request.session["templated"] = made.pk
            return HttpResponseClientRedirect(reverse("run", args=[made.run_id]))
        if not made and usage.automatic_offer(run):
            return render(request, "store/_offers.html", {"run": run, "waiting": True})
    applied = [
        queries.Listing(use.template, user)
        for use in uses.filter(edits__overlap=[applied_edit.id for applied_edit in run.record.edits])
    ]
    is_customer = queries.has_used_store(user)
    matched = offers.matching_offers(user, run, starters=is_customer)
    may_choose = is_customer or queries.visible_templates(user).filter(starter=None).exists()
    context = {"offers": offers.select_offers(user, run, matched), "applied": applied, "may_choose": may_choose}
    return render(request, "store/_offers.html", {"run": run, **context})


@page("GET")
def choose(request: HttpRequest, run_id: UUID) -> HttpResponse:
    """Any template, whether or not it fits the question."""
    user, run, words = signed_in(request), access.run(request.user, run_id), text_parameter(request)[:200]
    rows = paginate(request, queries.with_local_starters(queries.browse(user, q=words), words or run.question))
    listings = [queries.Listing(template, user) for template in rows]
    return render(request, "store/choose.html", {"run": run, "words": words, "rows": rows, "listings": listings})


@page("GET", "POST")
def one(request: HttpRequest, run_id: UUID, template_id: int) -> HttpResponse:
    """Its preview, with slots to change. A POST without `preview` applies it, and first buys it if it has a `price`."""
    listing, run = queries.listing(signed_in(request), template_id), access.run(request.user, run_id)
    given = slots_among((request.POST if request.method == "POST" else request.GET).dict())
    slots = given if given or not listing.about.slots else None
    with flashing(request):
        if request.method == "POST" and "preview" not in request.POST:
            return redirect("run", _buy_and_apply(listing, run, slots, number(request.POST.get("price"))).pk)
        context = {"run": run, "listing": listing, "offer": offers.chosen_offer(listing, run, slots)}
        return render(request, "store/preview.html", context)
    return redirect("run", run.pk)


def _buy_and_apply(listing: queries.Listing, run: Run, slots: dict[str, str] | None, price: int | None) -> Run:
    if price is not None:
        slots = usage.require_offer(listing, run, slots).slots
        purchases.buy(listing, price)
    child, fresh = usage.apply(queries.listing(listing.user, listing.template.pk), run, slots)
    if fresh:
        execution.start(child)
    return child
