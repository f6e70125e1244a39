"""`Idempotency-Key`: a repeated POST gets the first one's result and changes nothing."""

import hashlib
import json
from collections.abc import Callable
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from drf_spectacular.utils import OpenApiParameter
from rest_framework.exceptions import ParseError
from rest_framework.request import Request

from search.api.errors import KeyReused
from search.api.requests import current_user
from search.models import Receipt
from search.parsers import clean

HEADER = OpenApiParameter(
    "Idempotency-Key",
    location=OpenApiParameter.HEADER,
    description="A repeat with the same key and body, within a day, gets the first reply and changes nothing.",
)


def key_of(request: Request) -> str:
    return request.headers.get(HEADER.name, "")


@transaction.atomic
def once(request: Request, act: Callable[[], Any]) -> Any:
    """The JSON result of `act`, or of the earlier request with the same key.

    The receipt commits with the action or not at all, and a repeat that arrives meanwhile waits on its unique key.
    """
    if not (key := key_of(request)):
        return act()
    if len(key) > 255 or not key.isprintable():
        raise ParseError("The Idempotency-Key must be printable and at most 255 characters long.")
    digest = _digest(request)
    receipt, fresh = Receipt.objects.get_or_create(user=current_user(request), key=key, defaults={"request": digest})
    if fresh:
        receipt.result = act()
        receipt.save(update_fields=["result"])
    elif receipt.request != digest:
        raise KeyReused("This Idempotency-Key was already used for a different request.")
    return receipt.result


def forget(request: Request, came_to_nothing: Callable[[Any], bool]) -> None:
    """Let the same request be tried again, if its first result has since failed."""
    if key := key_of(request):
        receipt = Receipt.objects.filter(user=current_user(request), request=_digest(request), key=clean(key)).first()
        if receipt and came_to_nothing(receipt.result):
            receipt.delete()


def _digest(request: Request) -> str:
    def describe(file: UploadedFile) -> list[str | None]:
        file.seek(0)
        return [file.name, hashlib.file_digest(file, "sha256").hexdigest()]

    body = dict(request.data.lists()) if hasattr(request.data, "lists") else request.data
    return hashlib.sha256(json.dumps([request.path, body], sort_keys=True, default=describe).encode()).hexdigest()
