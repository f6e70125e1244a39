"""The Training tab: is search getting better?"""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django_htmx.http import HttpResponseClientRefresh

from feedback.few_shot import export
from feedback.models import Release, Training, TrainingConfig
from feedback.pages.presenters.training import Overview, TrainingRow
from feedback.releases import actions
from feedback.schemas.release_config import Options
from feedback.training import describe, schedule
from search import access
from search.models import Role
from search.pages.flash_messages import flashing
from search.pages.forms.editing import EditForm
from search.pages.requests import is_fragment, page

_NIGHTS = 7


class Choices(EditForm):
    nightly = forms.BooleanField(label=gettext_lazy("Train each night that has new feedback"), required=False)
    policy = forms.ChoiceField(
        label=gettext_lazy("A release that proves better"), choices=TrainingConfig.Policy.choices
    )


@page("GET", "POST")
def training(request: HttpRequest, slug: str) -> HttpResponse:
    """A POST trains now, or stops. A fragment is the progress of the job."""
    collection = access.collection(request.user, slug, Role.OWNER)
    if request.method == "POST":
        with flashing(request):
            if "stop" in request.POST:
                schedule.stop(collection.pk)
            else:
                schedule.start(collection, Options(warm_up="warm_up" in request.POST))
        return redirect("training", slug)
    overview = Overview(collection)
    if is_fragment(request):
        context = {"collection": collection, "overview": overview}
        return render(request, "training/_progress.html", context) if overview.open else HttpResponseClientRefresh()
    ended = Training.objects.filter(collection=collection).exclude(status__in=Training.OPEN).select_related("release")
    rows = Paginator(ended, _NIGHTS).get_page(request.GET.get("page"))
    form = Choices(initial=vars(actions.training_config(collection.pk)))
    nights = [TrainingRow(row, rows.number == 1 and at == 0 and not overview.untrained) for at, row in enumerate(rows)]
    shown = {"rows": rows, "nights": nights, "hour": settings.WHETSTONE_TRAIN_HOUR}
    return render(
        request, "training/page.html", {"collection": collection, "overview": overview, "form": form, **shown}
    )


@page("POST")
def configure(request: HttpRequest, slug: str) -> HttpResponse:
    collection = access.collection(request.user, slug, Role.OWNER)
    form = Choices(request.POST, initial=vars(actions.training_config(collection.pk)))
    with flashing(request, _("Saved.")):
        actions.configure(collection, **form.require_valid().changes())
    return redirect("training", slug)


@page("POST")
def decide(request: HttpRequest, slug: str, release: int) -> HttpResponse:
    chosen = get_object_or_404(Release, collection=access.collection(request.user, slug, Role.OWNER), number=release)
    rejecting = "reject" in request.POST
    with flashing(request):
        (actions.reject if rejecting else actions.choose)(chosen)
        messages.success(request, describe.standing(chosen))
    return redirect("training", slug)


@page("GET")
def examples(request: HttpRequest, slug: str, kind: str) -> HttpResponseBase:
    if kind not in export.FORMATS:
        raise Http404
    return export.download(access.collection(request.user, slug, Role.OWNER), kind)
