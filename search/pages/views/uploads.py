"""Files from the browser: first where they go and what they would replace, then the files themselves."""

from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from pydantic import BaseModel, Field, ValidationError

from search import access
from search.ingest import actions, intake
from search.models import Collection, Role
from search.pages.actions import ensure_personal
from search.pages.requests import page, signed_in


class Drop(BaseModel):
    collection: str = Field("", pattern=r"^[\w-]*$")  # empty for the sender's personal one
    sources: list[str] = Field(max_length=50_000)


@page("POST")
def prepare(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    try:
        drop = Drop.model_validate_json(request.body)
    except ValidationError:
        return JsonResponse({"error": _("That is too many files at once. Add them in smaller groups.")}, status=400)
    slug = drop.collection or ensure_personal(user).slug
    names = {source: intake.source_name(source) for source in drop.sources}
    taken = actions.existing_sources(access.collection(user, slug, Role.CONTRIBUTOR), list(names.values()))
    existing = [source for source, name in names.items() if name in taken]
    urls = {"page": reverse("search", args=[slug]), "upload": reverse("upload", args=[slug])}
    return JsonResponse({"collection": slug, "existing": existing, **urls})


@page("POST")
def upload(request: HttpRequest, slug: str) -> HttpResponse:
    """A script gets the refusal that the list of jobs will not show, if any. A plain form gets it as a message."""
    collection = access.collection(request.user, slug, Role.CONTRIBUTOR)
    file = request.FILES.get("file")
    if isinstance(file, UploadedFile):
        error = _submit(collection, file, request.POST.get("source", ""), replace="replace" in request.POST)
    else:
        error = _("Choose a file.")
    if request.headers.get("Accept") == "application/json":
        return JsonResponse({"error": error}, status=400 if error else 202)
    if error:
        messages.error(request, error)
    return redirect("documents", slug)


def _submit(collection: Collection, file: "UploadedFile[bytes]", source: str, *, replace: bool) -> str:
    if not replace and actions.existing_sources(collection, [intake.source_name(source or file.name or "")]):
        return _("A document with this name is already here, and was kept.")
    (job,) = actions.submit(collection, [intake.from_file(file, source)])
    return "" if job.pk else job.error
