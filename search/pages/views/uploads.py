"""Files from the browser: first where they go and what they would replace, then the files themselves."""

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from pydantic import BaseModel, Field, ValidationError

from search import access
from search.ingest import actions, intake
from search.models import Collection, Role
from search.models.documents import source_name
from search.models.restrictions import denied_names
from search.pages.actions import ensure_personal
from search.pages.requests import page, signed_in
from search.restrictions.audience import Audience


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
    names = {source: source_name(source) for source in drop.sources}
    taken = _taken_names(user, access.collection(user, slug, Role.CONTRIBUTOR), list(names.values()))
    existing = [source for source, name in names.items() if name in taken]
    urls = {"page": reverse("search", args=[slug]), "upload": reverse("upload", args=[slug])}
    return JsonResponse({"collection": slug, "existing": existing, **urls})


@page("POST")
def upload(request: HttpRequest, slug: str) -> HttpResponse:
    """A script gets the refusal that the list of jobs will not show, if any. A plain form gets it as a message."""
    collection = access.collection(request.user, slug, Role.CONTRIBUTOR)
    file = request.FILES.get("file")
    if isinstance(file, UploadedFile):
        error = _submit(signed_in(request), collection, file, request.POST)
    else:
        error = _("Choose a file.")
    if request.headers.get("Accept") == "application/json":
        return JsonResponse({"error": error}, status=400 if error else 202)
    if error:
        messages.error(request, error)
    return redirect("documents", slug)


def _taken_names(user: User, collection: Collection, names: list[str]) -> set[str]:
    cover = denied_names(user.pk, collection.pk)
    return actions.existing_sources(collection, [name for name in names if name not in cover])


def _submit(user: User, collection: Collection, file: "UploadedFile[bytes]", form: QueryDict) -> str:
    source, audience = form.get("source", ""), Audience() if "restricted" in form else None
    if "replace" not in form and _taken_names(user, collection, [source_name(source or file.name or "")]):
        return _("A document with this name is already here, and was kept.")
    (job,) = actions.submit(collection, [intake.from_file(file, source)], user, [audience])
    return "" if job.pk else job.error
