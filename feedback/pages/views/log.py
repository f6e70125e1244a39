"""Browsing, exporting and erasing the log."""

from django import forms
from django.contrib import messages
from django.db.models import Max, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from feedback import downloads
from feedback.log import erasing, export, reading
from feedback.models import Actor, Event
from feedback.pages.presenters import words
from search import access
from search.models import Collection, Role
from search.pages.confirmations import is_confirmed
from search.pages.requests import number, page, paginate, viewer

_ANY = {"": gettext_lazy("Any")}
_ACTORS = {"": Actor.PERSON.label, "agent": Actor.AGENT.label, "template": Actor.TEMPLATE.label, "any": _ANY[""]}


class LogFilterForm(forms.Form):
    q = forms.CharField(label=gettext_lazy("Question or source"), max_length=500, required=False)
    user = forms.CharField(label=gettext_lazy("Username"), max_length=150, required=False)
    stage = forms.ChoiceField(label=gettext_lazy("Stage"), choices=_ANY | words.STAGES, required=False)
    kind = forms.ChoiceField(label=gettext_lazy("Kind"), choices=_ANY | words.KINDS, required=False)
    actor = forms.ChoiceField(label=gettext_lazy("Given by"), choices=_ACTORS, required=False)
    after = forms.DateField(label=gettext_lazy("From"), required=False, widget=forms.DateInput({"type": "date"}))
    before = forms.DateField(label=gettext_lazy("Until"), required=False, widget=forms.DateInput({"type": "date"}))

    def __init__(self, query: QueryDict) -> None:
        """People's feedback is the blank choice, so that it is the default."""
        super().__init__({name: value for name, value in query.items() if (name, value) != ("actor", Actor.PERSON)})

    def filter_events(self, events: QuerySet[Event], usual_actor: str = Actor.PERSON) -> QuerySet[Event]:
        if not self.is_valid():
            return events.none()
        filters = dict(self.cleaned_data)
        actor = filters.pop("actor") or usual_actor
        return reading.narrowed(events, actor="" if actor == "any" else actor, **filters)

    def count_automatic(self, events: QuerySet[Event]) -> int:
        """The events of agents and templates that the list leaves out by default."""
        if not self.is_valid() or self.cleaned_data["actor"]:
            return 0
        return reading.narrowed(events.exclude(actor=Actor.PERSON), **self.cleaned_data).count()


@page("GET")
def of_collection(request: HttpRequest, slug: str) -> HttpResponseBase:
    collection = access.collection(request.user, slug, Role.OWNER)
    return _log_page(request, reading.of_collection(request.user, slug), collection)


@page("GET")
def own(request: HttpRequest) -> HttpResponseBase:
    return _log_page(request, _own(request), None)


@page("POST")
def erase(request: HttpRequest) -> HttpResponse:
    """One `event`, or else all that fit the filters up to `newest`, with those that the list leaves out by default."""
    events = _filters(request, None).filter_events(_own(request), usual_actor="any")
    for name, lookup in (("event", "pk"), ("newest", "pk__lte")):
        if name in request.POST:
            events = events.filter(**{lookup: number(request.POST[name]) or 0})
    doomed = list(erasing.with_undos(events).values_list("pk", flat=True))
    if is_confirmed(request, events=len(doomed)):
        erasing.erase(Event.objects.filter(pk__in=doomed))
        messages.success(request, _("The feedback is erased, with all that it taught."))
    return redirect(reverse("own-log", query=request.GET))


def _own(request: HttpRequest) -> QuerySet[Event]:
    return reading.own(request.user, viewer(request).visitor)


def _filters(request: HttpRequest, collection: Collection | None) -> LogFilterForm:
    form = LogFilterForm(request.GET)
    if not collection:
        del form.fields["user"]
    return form


def _log_page(request: HttpRequest, events: QuerySet[Event], collection: Collection | None) -> HttpResponseBase:
    form = _filters(request, collection)
    erasable = form.filter_events(events, usual_actor="any")
    automatic, events = form.count_automatic(events), form.filter_events(events)
    if (kind := request.GET.get("export", "")) in downloads.FORMATS:
        return export.download(events, request.user, collection.slug if collection else "my", kind)
    newest = erasable.aggregate(newest=Max("pk"))["newest"] or 0
    events = events.filter(pk__lte=newest)
    rows = paginate(request, events)
    shown = [
        row
        | {"when": event.created, "place": event.collection, "words": words.describe_event(row)}
        | {"erasable": 2 if row["retracts"] or row["retracted"] else 1}
        for event, row in zip(rows, reading.as_json(list(rows), request.user), strict=True)
    ]
    context = {"collection": collection, "form": form, "rows": rows, "events": shown, "newest": newest}
    context["automatic"] = automatic
    if not collection:
        context["erasable"] = erasing.with_undos(erasable.filter(pk__lte=newest)).count()
    return render(request, "log/page.html", context)
