"""The search page for all of a person's collections."""

from itertools import zip_longest

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from search import access, limits
from search.models import Collection
from search.pages.forms.asking import blank_options
from search.pages.forms.federated import FederatedAskForm
from search.pages.presenters import sources as source_names
from search.pages.presenters.suggestions import suggested_questions
from search.pages.requests import LAST_USED, page, signed_in, with_headers
from search.parsers import clean
from search.runs.scope import ALL

_EXAMPLES = 4


@page("GET", "POST")
def search(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    if request.session.get(LAST_USED) != ALL:
        request.session[LAST_USED] = ALL
    if request.method != "POST":
        return blank_page(request)
    form = FederatedAskForm(user, request.POST)
    if run_id := form.submit(request):
        return redirect("run", run_id)
    return with_headers(_page(request, form, form.status), form.headers)


@page("GET")
def sources(request: HttpRequest) -> HttpResponse:
    slugs = map(clean, request.GET.getlist("collections"))
    ticked = list(access.collections(signed_in(request)).filter(slug__in=slugs))
    chosen = [clean(source) for source in request.GET.getlist("sources")[: limits.SOURCES_PER_FILTER]]
    choices = source_names.choices(request.user, ticked, chosen, clean(request.GET.get("q", "")))
    return render(request, "search/_sources.html", {"choices": choices})


def blank_page(request: HttpRequest) -> HttpResponse:
    joined = list(access.joined(request.user).values_list("slug", flat=True))
    return _page(request, FederatedAskForm(request.user, initial=blank_options(request) | {"collections": joined}))


def _page(request: HttpRequest, form: FederatedAskForm, status: int = 200) -> HttpResponse:
    context = {
        "collections": access.collections(request.user).select_related("owner"),
        "searched": form.ticked,
        "examples": _examples(request, form.joined),
        "form": form,
    }
    return render(request, "search/all.html", context, status=status)


def _examples(request: HttpRequest, collections: list[Collection]) -> list[str]:
    """The first few collections take turns."""
    rows = zip_longest(*(suggested_questions(request.user, each) for each in collections[:_EXAMPLES]))
    return list(dict.fromkeys(question for row in rows for question in row if question))[:_EXAMPLES]
