"""Verified answers and other shared fixes, as the owners manage them."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from feedback import downloads
from feedback.fixes import curating, files, importing, listing, sources
from feedback.models import Fix
from feedback.pages.answer_form import AnswerForm
from feedback.pages.presenters import verified
from search import access
from search.core.fixes import VERIFIED_KINDS
from search.models import Collection, Role
from search.pages import repeats
from search.pages.requests import page, paginate, signed_in, text_parameter


@page("GET")
def answers(request: HttpRequest, slug: str) -> HttpResponse:
    collection = access.collection(request.user, slug, Role.OWNER)
    found = listing.answers(collection, text_parameter(request), _state(request))
    if (kind := request.GET.get("export", "")) in downloads.FORMATS:
        return files.download(found, slug, kind)
    return _list(request, collection, found, "verified")


@page("GET")
def other_fixes(request: HttpRequest, slug: str) -> HttpResponse:
    collection = access.collection(request.user, slug, Role.OWNER)
    return _list(
        request, collection, listing.other_fixes(collection, text_parameter(request), _state(request)), "fixes"
    )


@page("GET", "POST")
def add(request: HttpRequest, slug: str) -> HttpResponse:
    form = AnswerForm(request.POST or None, access.collection(request.user, slug, Role.OWNER))
    if form.is_bound:
        saved, is_fresh = repeats.once(request, lambda: getattr(form.save(signed_in(request)), "pk", None))
        if not (saved or is_fresh):
            saved = getattr(form.save(signed_in(request)), "pk", None)
        if saved:
            _confirm(request, Fix.objects.filter(pk=saved).first())
            return redirect("verified", slug)
    return _form(request, form)


@page("GET", "POST")
def edit(request: HttpRequest, slug: str, id: int) -> HttpResponse:
    collection = access.collection(request.user, slug, Role.OWNER)
    fix = get_object_or_404(listing.answers(collection, state=listing.ALL), pk=id)
    form = AnswerForm(request.POST or None, collection, fix)
    if saved := form.save(signed_in(request)):
        _confirm(request, saved)
        return redirect("verified", slug)
    return _form(request, form)


@page("POST")
def remove_wording(request: HttpRequest, slug: str, id: int, key: str) -> HttpResponse:
    collection = access.collection(request.user, slug, Role.OWNER)
    curating.remove_learned(get_object_or_404(Fix.objects.verified(), collection=collection, pk=id), key)
    messages.success(request, _("The wording is removed."))
    return redirect("verified-edit", slug, id)


@page("GET")
def find_sources(request: HttpRequest, slug: str) -> HttpResponse:
    """The passages that were ticked in earlier searches, then those for the words. The form has the `listed` ones."""
    collection, listed = access.collection(request.user, slug, Role.OWNER), request.GET.getlist("listed")
    ticked = verified.passages(collection, [pk for pk in request.GET.getlist("sources") if pk not in listed])
    words = text_parameter(request)
    found = [one for one in verified.search(collection, words) if one not in ticked and str(one.id) not in listed]
    return render(request, "verified/_found.html", {"ticked": ticked, "found": found, "words": words})


@page("GET", "POST")
def upload(request: HttpRequest, slug: str) -> HttpResponse:
    collection, error = access.collection(request.user, slug, Role.OWNER), ""
    if request.method == "POST":
        try:
            if not (chosen := request.FILES.getlist("file")):
                raise ValidationError(_("Choose a file."))
            _report(request, importing.import_answers(signed_in(request), collection, files.read(chosen[0])))
            return redirect("verified", slug)
        except ValidationError as refusal:
            error = refusal.messages[0]
    context = {"collection": collection, "error": error}
    return render(request, "verified/import.html", context, status=400 if error else 200)


@page("POST")
def retire(request: HttpRequest, slug: str, id: int) -> HttpResponse:
    return _set_retired(request, slug, id, True, _("It is retired. You can bring it back from the retired ones."))


@page("POST")
def bring_back(request: HttpRequest, slug: str, id: int) -> HttpResponse:
    return _set_retired(request, slug, id, False, _("It is back."))


def _set_retired(request: HttpRequest, slug: str, id: int, retired: bool, message: str) -> HttpResponse:
    collection = access.collection(request.user, slug, Role.OWNER)
    fix = get_object_or_404(Fix.objects.curated(), collection=collection, pk=id)
    curating.set_retired(fix, retired)
    messages.success(request, message)
    return redirect(reverse("verified" if fix.kind in VERIFIED_KINDS else "fixes", args=[slug], query=request.GET))


def _confirm(request: HttpRequest, fix: Fix | None) -> None:
    if fix and sources.is_restricted(fix):
        messages.success(
            request, _("Saved, but only for people who may read the restricted documents that it draws on.")
        )
    else:
        messages.success(request, _("The answer is saved."))


def _state(request: HttpRequest) -> str:
    return state if (state := request.GET.get("state", "")) in listing.STATES else ""


def _list(request: HttpRequest, collection: Collection, fixes: QuerySet[Fix], tab: str) -> HttpResponse:
    rows, states = paginate(request, fixes), [("", _("Current")), *Fix.State.choices, (listing.ALL, _("All"))]
    context = {"collection": collection, "tab": tab, "rows": rows, "shown": verified.rows(collection, rows)}
    filters = {"words": text_parameter(request), "state": _state(request), "states": states}
    return render(request, "verified/list.html", context | filters)


def _form(request: HttpRequest, form: AnswerForm) -> HttpResponse:
    learned = verified.learned_wordings(form.fix) if form.fix else []
    context = {"collection": form.collection, "fix": form.fix, "form": form, "learned": learned}
    return render(request, "verified/edit.html", context, status=400 if form.errors else 200)


def _report(request: HttpRequest, done: importing.Imported) -> None:
    counts = _("Imported. New: %(added)s. Replaced: %(replaced)s. There already: %(unchanged)s.")
    messages.success(request, counts % vars(done))
    if done.ignored_columns:
        messages.error(
            request, _("These columns were not read: %(names)s.") % {"names": ", ".join(done.ignored_columns)}
        )
