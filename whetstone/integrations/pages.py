"""The browser's address bar, and the page that says how to connect other programs."""

import json
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from search import access, plugins
from search.collections import consent
from search.pages.forms.asking import AskForm
from search.pages.forms.federated import FederatedAskForm
from search.pages.requests import page, signed_in, text_parameter
from search.pages.views import search
from search.runs.scope import ALL
from whetstone.integrations.views import origin


@require_safe
def description(request: HttpRequest) -> HttpResponse:
    """Browsers fetch it without cookies."""
    context = {"origin": origin(request)}
    return render(request, "integrations/opensearch.xml", context, "application/opensearchdescription+xml")


@page("GET")
def find(request: HttpRequest) -> HttpResponse:
    """Ask at once only what the person typed themselves. A link from another site just fills in the search box."""
    if "prefetch" in request.headers.get("Sec-Purpose", ""):
        return HttpResponse(status=403)  # a browser would show a successful guess in place of the real request
    question = text_parameter(request)
    mark, _, rest = question.partition(" ")
    collection = access.collections(request.user).filter(slug=mark[1:]).first() if mark.startswith("@") else None
    question, is_named = rest.strip() if collection else question, bool(collection)
    if not (collection or search.asks_all(request) or (collection := search.usual_collection(request))):
        signed_in(request)
        return redirect("home")
    is_typed = request.method == "GET" and request.headers.get("Sec-Fetch-Site") in ("none", "same-origin")
    is_unwanted = collection and not is_named and consent.statuses(request.user).get(collection.pk) == "pending"
    if question and is_typed and not is_unwanted:
        habits = plugins.habits(request.user)
        given = {"question": question, "depth": habits.depth, **vars(habits.style)}
        ticks = {"collections": [each.slug for each in access.joined(request.user)]}
        form = AskForm(collection, given) if collection else FederatedAskForm(request.user, given | ticks)
        if run_id := form.submit(request):
            return redirect("run", run_id)
    box = reverse("search", args=[collection.slug]) if collection else reverse("search-all")
    return redirect(f"{box}?{urlencode({'q': question})}")


@page("GET")
def connect(request: HttpRequest) -> HttpResponse:
    site = origin(request)
    server = {"type": "http", "url": f"{site}mcp", "headers": {"Authorization": "Bearer TOKEN"}}
    slugs = access.collections(signed_in(request)).values_list("slug", flat=True)[:20]
    context = {
        "origin": site,
        "slugs": [ALL, *slugs] if access.has_several(request.user) else slugs,
        "mcp_settings": json.dumps({"mcpServers": {"whetstone": server}}, indent=2),
    }
    return render(request, "integrations/connect.html", context)
