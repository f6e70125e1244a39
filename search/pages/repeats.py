"""A form that is sent twice, as by a double click, makes one thing."""

import hashlib
import json
from collections.abc import Callable
from datetime import timedelta
from typing import TypeVar

from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone

from search.models import Receipt

Result = TypeVar("Result", bound=int | str | None)

_REPEAT_WITHIN = timedelta(minutes=1)


@transaction.atomic
def once(request: HttpRequest, create: Callable[[], Result]) -> tuple[Result, bool]:
    """The result of `create`, which is stored and so must be no secret, and whether it was called just now.

    Django masks the CSRF token anew for each page, so two posts that are alike in every field come from one page. The
    later one waits on the receipt's unique key.
    """
    if not (isinstance(request.user, User) and request.POST.get("csrfmiddlewaretoken")):
        return create(), True
    files = [(file.name, file.size) for file in request.FILES.values()]  # type: ignore[union-attr]
    digest = hashlib.sha256(json.dumps([request.path, sorted(request.POST.lists()), files]).encode()).hexdigest()
    key = {"user": request.user, "key": f"form:{digest}"}
    Receipt.objects.filter(**key, created__lt=timezone.now() - _REPEAT_WITHIN).delete()
    receipt, fresh = Receipt.objects.get_or_create(**key, defaults={"request": digest})
    if fresh:
        receipt.result = create()
        receipt.save(update_fields=["result"])
    return receipt.result, fresh


def secret_once(request: HttpRequest, create: Callable[[], str]) -> str | None:
    """For a token or a link, which is not stored. A repeat gets None."""
    made: list[str] = []
    once(request, lambda: made.append(create()))
    return made[0] if made else None
