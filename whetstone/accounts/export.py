"""All that is one person's, as a ZIP file of JSON. It holds only what they may see now."""

import json
import re
import shutil
import tempfile
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict
from itertools import islice
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from asgiref.sync import sync_to_async
from django.contrib.auth.models import User
from django.core.serializers.json import DjangoJSONEncoder
from django.http import StreamingHttpResponse
from django.utils.translation import gettext as _

from agents.summary import AgentSummary
from feedback.fixes import listing as fixes
from feedback.log import reading
from feedback.models import Complaint, Entry, Exposure, Install, Purchase, Review, Template, Use
from feedback.store import wallet
from feedback.store.queries import Listing
from search import access, rates, redaction
from search.api.restrictions import restriction_as_json
from search.models import Collection, Role, Run
from search.models.collections import held_by
from search.models.restrictions import hidden_from
from search.runs import serialization
from whetstone.accounts import oidc

FORMAT = 1
PER_HOUR = 10
_BATCH = 200
_CHUNK = 1 << 20


def download(user: User) -> StreamingHttpResponse:
    """It is put together on disk, so its size does not matter. Raises Busy."""
    rates.count(f"export:{user.pk}", PER_HOUR, 3600, _("That is too many downloads in one hour. Try again later."))
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        _fill(archive, user)

    async def content() -> AsyncIterator[bytes]:
        with file:
            file.seek(0)
            while chunk := await sync_to_async(file.read)(_CHUNK):
                yield chunk

    headers = {
        "Content-Disposition": 'attachment; filename="whetstone-account.zip"',
        "Content-Length": str(file.tell()),
        "Cache-Control": "no-store",
    }
    return StreamingHttpResponse(content(), content_type="application/zip", headers=headers)


def _fill(archive: ZipFile, user: User) -> None:
    archive.writestr("account.json", _json(_account(user), indent=2))
    archive.writestr("agent.json", _json(AgentSummary(user).as_json(), indent=2))
    archive.writestr("store.json", _json(_store(user), indent=2))
    _lines(archive, "runs.jsonl", _runs(user))
    _lines(archive, "feedback.jsonl", _events(user))
    _lines(archive, "templates.jsonl", _templates(user))
    for collection in user.owned_collections.all():
        _documents(archive, user, collection)
        answers = fixes.as_json(fixes.answers(collection, state=fixes.ALL).reverse())
        _lines(archive, f"collections/{collection.slug}/answers.jsonl", answers)


def _json(value: Any, indent: int | None = None) -> bytes:
    return json.dumps(value, cls=DjangoJSONEncoder, ensure_ascii=False, indent=indent).encode() + b"\n"


def _lines(archive: ZipFile, name: str, rows: Iterable[Any]) -> None:
    with archive.open(name, "w", force_zip64=True) as file:
        file.writelines(map(_json, rows))


def _account(user: User) -> dict[str, Any]:
    joined = Collection.objects.filter(held_by(user.pk, Role.READER))
    return {
        "format": FORMAT,
        "username": user.username,
        "joined": user.date_joined,
        "last_sign_in": user.last_login,
        "operator": user.is_staff,
        "single_sign_on": oidc.is_connected(user),
        "groups": sorted(user.groups.values_list("name", flat=True)),
        "tokens": list(user.tokens.values("name", "hint", "created", "last_used")),
        "collections": [
            {"slug": collection.slug, "name": collection.name, "role": collection.roles()[user.pk].name.lower()}
            for collection in joined
        ],
        "all_my_collections": dict(user.consents.values_list("collection__slug", "given")),
    }


def _runs(user: User) -> Iterator[dict[str, Any]]:
    """In a collection that they can no longer search, only the question is theirs."""
    hidden = {pk: hidden_from(user.pk, pk) for pk in set(access.own_runs(user).values_list("collection", flat=True))}
    for run in (
        Run.objects.filter(user=user, origin=None).select_related("collection").order_by("created").iterator(_BATCH)
    ):
        if run.collection_id in hidden:
            yield serialization.as_json(redaction.for_viewer(run, user.pk, hidden[run.collection_id]))
        else:
            yield {"id": run.pk, "collection": run.collection.slug, "question": run.question, "created": run.created}


def _events(user: User) -> Iterator[dict[str, Any]]:
    events = reading.own(user).order_by("pk").iterator(_BATCH)
    while batch := list(islice(events, _BATCH)):
        yield from reading.as_json(batch, user)


def _templates(user: User) -> Iterator[dict[str, Any]]:
    for template in Template.objects.filter(author=user).order_by("pk"):
        listing = Listing(template, user)
        about = {name: getattr(template, name) for name in ("id", "visibility", "price", "created")}
        yield about | {
            "versions": [listing.redacted_spec(version).as_json() for version in listing.versions.order_by("number")]
        }


def _store(user: User) -> dict[str, Any]:
    entries = Entry.objects.filter(account__user=user).select_related("account__user", "transfer__template__published")
    personal: dict[str, tuple[Any, ...]] = {
        "installed": (Install, "automatic"),
        "offered": (Exposure,),
        "used": (Use, "run", "automatic", "outcome"),
        "reviews": (Review, "stars", "text"),
        "reports": (Complaint, "reason"),
    }
    return {
        "balance": sum(entry.amount for entry in entries),
        "entries": [asdict(wallet.line(entry)) for entry in entries],
        "purchases": list(Purchase.objects.filter(account__user=user).values("template", "price", "state", "created")),
    } | {
        name: list(model.objects.filter(user=user).values("template", "created", *fields))
        for name, (model, *fields) in personal.items()
    }


def _documents(archive: ZipFile, user: User, collection: Collection) -> None:
    """documents.jsonl can be ingested again. Original files are named by id, since a source is no safe path."""
    folder, documents = f"collections/{collection.slug}", access.documents(user, collection).order_by("pk")
    _lines(
        archive,
        f"{folder}/documents.jsonl",
        documents.values("id", "source", "title", "url", "date", "text").iterator(20),
    )
    rules = collection.restrictions.prefetch_related("users", "groups")
    _lines(archive, f"{folder}/restrictions.jsonl", map(restriction_as_json, rules))
    for document in documents.exclude(file="").only("collection", "file", "filename").iterator(_BATCH):
        name = re.sub(r"[^\w.-]+", "_", document.filename)[-100:]
        with (
            suppress(FileNotFoundError),  # it has just been replaced or deleted
            document.file.open("rb") as original,
            archive.open(f"{folder}/files/{document.pk}-{name}", "w", force_zip64=True) as copy,
        ):
            shutil.copyfileobj(original, copy)
