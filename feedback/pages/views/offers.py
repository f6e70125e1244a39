"""Templates beside an answer."""

from datetime import timedelta
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django_htmx.http import HttpResponseClientRedirect

from feedback.models import Use
from feedback.store import offers, purchases, queries, usage
from search import access
from search.pages.flash_messages import flashing
from search.pages.requests import is_fragment, number, page, signed_in, viewer
from search.runs import execution
from search.runs.actions import count_request

_JUST_ASKED = timedelta(minutes=2)


@page("GET")
def offer_panel(request: HttpRequest, run_id: UUID) -> HttpResponse:
    """The page of a question just asked moves on to the version that an automatic template makes of it, once."""
    run = access.run(request.user, run_id)
    if not request.user.is_authenticated:  # a visitor who follows a link has no store
        return HttpResponse()
    user = signed_in(request)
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
    fitting = offers.select_offers(user, run, starters=queries.has_used_store(user))
    return render(request, "store/_offers.html", {"run": run, "offers": fitting, "applied": applied})


@page("GET", "POST")
def one(request: HttpRequest, run_id: UUID, template_id: int) -> HttpResponse:
    """Its preview. A POST applies it, and first buys it if it has a `price`."""
    listing, run = queries.listing(signed_in(request), template_id), access.run(request.user, run_id)
    if request.method == "POST":
        with flashing(request):
            if (price := number(request.POST.get("price"))) is not None:
                usage.require_offer(listing, run)
                purchases.buy(listing, price)
            child, fresh = usage.apply(queries.listing(listing.user, template_id), run)
            if fresh:
                execution.start(child)
            return redirect("run", child.pk)
        return redirect("run", run.pk)
    count_request(viewer(request))
    context = {"run": run, "listing": listing, "offer": offers.match_template(listing, run)}
    return render(request, "store/_preview.html" if is_fragment(request) else "store/preview.html", context)
