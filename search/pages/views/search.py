"""The search page."""

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _

from search import access, limits
from search.models import Collection, Role
from search.pages.forms.asking import AskForm, blank_options
from search.pages.presenters import sources as source_names
from search.pages.presenters.jobs import activity
from search.pages.presenters.suggestions import suggested_questions
from search.pages.requests import LAST_USED, own_runs, page, text_parameter, with_headers
from search.pages.views import all_collections
from search.parsers import clean
from search.runs.scope import ALL
from search.startup import MANUAL

# The manual answers these in each language of the interface.
EXAMPLES = (
    _("How do I add my own documents?"),
    _("Who can open a link to an answer?"),
    _("What is a private search?"),
    _("How do I invite someone to a collection?"),
)


def usual_collection(request: HttpRequest) -> Collection | None:
    readable, joined = access.collections(request.user), access.joined(request.user)
    return (
        readable.filter(slug=request.session.get(LAST_USED, "")).first()
        or readable.filter(pk__in=own_runs(request).values("collection")[:1]).first()
        or access.collections(request.user, Role.CONTRIBUTOR).filter(pk__in=joined).first()
        or joined.first()
        or access.offered(request.user).first()
        or readable.exclude(slug=MANUAL).exclude(pk__in=access.held(request.user)).first()
        or readable.filter(slug=MANUAL).first()
        or readable.first()
    )


def asks_all(request: HttpRequest) -> bool:
    """Whether they have several collections, and have not turned to one of them since they last asked all."""
    return request.session.get(LAST_USED, ALL) == ALL and access.has_several(request.user)


@page("GET")
def home(request: HttpRequest) -> HttpResponse:
    if access.has_several(request.user):
        return all_collections.blank_page(request)
    if collection := usual_collection(request):
        return _page(request, collection, AskForm(collection, initial=blank_options(request)))
    if not request.user.is_authenticated:
        raise PermissionDenied
    return render(request, "search/welcome.html")


@page("GET", "POST")
def search(request: HttpRequest, slug: str) -> HttpResponse:
    collection = access.collection(request.user, slug)
    if request.user.is_authenticated and request.session.get(LAST_USED) != slug:
        request.session[LAST_USED] = slug
    if request.method != "POST":
        return _page(request, collection, AskForm(collection, initial=blank_options(request)))
    form = AskForm(collection, request.POST)
    if run_id := form.submit(request):
        return redirect("run", run_id)
    return _page(request, collection, form)


@page("GET")
def sources(request: HttpRequest, slug: str) -> HttpResponse:
    collection = access.collection(request.user, slug)
    chosen = [clean(source) for source in request.GET.getlist("sources")[: limits.SOURCES_PER_FILTER]]
    return render(
        request,
        "search/_sources.html",
        {"choices": source_names.choices(request.user, [collection], chosen, text_parameter(request))},
    )


def _examples(request: HttpRequest, collection: Collection) -> list[str]:
    if collection.slug == MANUAL:
        return [str(example) for example in EXAMPLES]
    return suggested_questions(request.user, collection)


def _page(request: HttpRequest, collection: Collection, form: AskForm) -> HttpResponse:
    context = {
        "collection": collection,
        "collections": access.collections(request.user).select_related("owner"),
        "may_change": access.collections(request.user, Role.CONTRIBUTOR).contains(collection),
        "activity": activity(request.user, collection, watched=False),
        "examples": _examples(request, collection),
        "form": form,
    }
    return with_headers(
        render(request, "search/page.html", context, status=form.status if form.is_bound else 200), form.headers
    )
