"""Writing, trying and publishing a template."""

from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from feedback.models import Template
from feedback.models.store import HIGHEST_PRICE
from feedback.pages.store_forms import PublicationForm
from feedback.pages.template_form import RevisionForm, TemplateForm
from feedback.schemas import template_spec
from feedback.store import authoring, describe, drafting, queries
from search import access
from search.models import Run
from search.pages.confirmations import is_confirmed
from search.pages.flash_messages import flashing
from search.pages.repeats import once
from search.pages.requests import asker, number, page, signed_in
from search.runs import actions, execution


@page("GET", "POST")
def save(request: HttpRequest, run_id: UUID) -> HttpResponse:
    user, run, posted = signed_in(request), access.run(request.user, run_id), request.method == "POST"
    try:
        draft = drafting.draft(user, run, with_model=not posted)
        form = TemplateForm(draft.spec, request.POST if posted else None)
        if posted and (given := form.to_spec()):
            made, _fresh = once(request, lambda: authoring.save_run(user, run, given).pk)
            messages.success(request, _("Saved. Only you can see it until you publish it."))
            return redirect("template", made)
    except ValidationError as error:
        messages.error(request, error.messages[0])
        return redirect("debug", run.pk)
    return render(request, "store/edit.html", {"form": form, "run": run, "draft": draft}, status=400 if posted else 200)


@page("GET", "POST")
def revise(request: HttpRequest, template_id: int) -> HttpResponse:
    listing, posted = queries.own(signed_in(request), template_id), request.method == "POST"
    form = RevisionForm(listing, request.POST if posted else None)
    if posted and (given := form.to_spec()):
        with flashing(request, _("Saved.")):
            authoring.add_version(listing.template, given)
        return redirect("template", template_id)
    return render(request, "store/edit.html", {"form": form, "listing": listing}, status=400 if posted else 200)


@page("GET", "POST")
def publish(request: HttpRequest, template_id: int) -> HttpResponse:
    listing, status = queries.own(signed_in(request), template_id), 200
    if request.method == "POST":
        with flashing(request):
            visibility, price = PublicationForm(listing.template, request.POST).chosen()
            authoring.publish(listing, visibility, price, number(request.POST.get("version")) or 0)
            messages.success(request, _("Saved.") if visibility == Template.Visibility.PRIVATE else _("Published."))
            return redirect("template", template_id)
        status = 400
    revealed = authoring.disclosure(listing)
    steps = {name: describe.steps(revealed[name]) for name in ("to_collection", "to_others")}
    choices = [
        choice
        for choice in Template.Visibility
        if choice != Template.Visibility.COLLECTION or listing.template.collection
    ]
    context = {"listing": listing, "choices": choices, "highest": HIGHEST_PRICE, "prices": queries.has_prices()}
    context["form"] = PublicationForm(listing.template)
    return render(request, "store/publish.html", context | steps, status=status)


@page("POST")
def try_out(request: HttpRequest, template_id: int) -> HttpResponse:
    """The question is asked privately, so a trial teaches nothing."""
    listing = queries.listing(signed_in(request), template_id)
    collection = access.collection(request.user, request.POST.get("collection", ""))
    with flashing(request):
        question = request.POST.get("question", "")
        run_id, fresh = once(request, lambda: str(actions.ask(asker(request), collection, question, learn=False).pk))
        if not fresh:  # the first request is still answering it
            return redirect("run", run_id)
        execution.execute(Run.objects.get(pk=run_id))
        return redirect("template-preview", run_id, listing.template.pk)
    return redirect("template", template_id)


@page("POST")
def upload(request: HttpRequest) -> HttpResponse:
    user, file = signed_in(request), request.FILES.get("file")
    with flashing(request, _("Saved. Only you can see it until you publish it.")):
        given = template_spec.read(file.read(template_spec.LARGEST_FILE + 1) if file else b"")
        return redirect("template", once(request, lambda: authoring.import_template(user, given).pk)[0])
    return redirect("store")


@page("GET")
def export(request: HttpRequest, template_id: int) -> HttpResponse:
    listing, wanted = queries.listing(signed_in(request), template_id), number(request.GET.get("version"))
    version = get_object_or_404(listing.versions, number=min(wanted, 2**30)) if wanted else listing.version
    headers = {"Content-Disposition": f'attachment; filename="template-{template_id}-v{version.number}.json"'}
    return JsonResponse(
        listing.unlocked_spec(version).as_json(),
        json_dumps_params={"ensure_ascii": False, "indent": 2},
        headers=headers,
    )


@page("POST")
def fork(request: HttpRequest, template_id: int) -> HttpResponse:
    listing = queries.listing(signed_in(request), template_id)
    with flashing(request):
        return redirect("revise-template", once(request, lambda: authoring.fork(listing).pk)[0])
    return redirect("template", template_id)


@page("POST")
def delete(request: HttpRequest, template_id: int) -> HttpResponse:
    listing = queries.own(signed_in(request), template_id)
    if is_confirmed(request, versions=listing.versions.count(), reviews=listing.reviews.count()):
        with flashing(request):
            authoring.delete(listing)
            return redirect("store")
    return redirect("template", template_id)
