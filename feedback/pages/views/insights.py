"""Where a collection's answers fail."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from feedback import insights as findings
from search import access
from search.models import Role
from search.pages.requests import number, page

_SPANS = dict(zip(findings.SPANS, (_("Two weeks"), _("Three months"), _("A year")), strict=True))


@page("GET")
def insights(request: HttpRequest, slug: str) -> HttpResponse:
    collection, days = access.collection(request.user, slug, Role.OWNER), number(request.GET.get("days"))
    report = findings.compute_insights(collection, days if days in _SPANS else min(_SPANS))
    context = {
        "collection": collection,
        "insights": report,
        "spans": _SPANS,
        "total": sum(report.totals.values()),
        "tallest": max(period.total for period in report.periods),
    }
    return render(request, "insights/page.html", context)
