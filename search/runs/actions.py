"""Ask a question, or delete one."""

import time
import uuid
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.core.cache import cache
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from search import access, limits
from search.models import Collection, Run
from search.parsers import clean
from search.pipeline.types import Depth, Filters


class Busy(Exception):
    """Too many questions just now. The message is ready to be shown."""


@dataclass(frozen=True)
class Asker:
    user: access.Viewer
    visitor: str = ""  # stands for a browser that is not signed in
    address: str = ""  # where such a browser's requests come from


def ask(
    asker: Asker,
    collection: Collection,
    question: str,
    *,
    session: str = "",
    follows: Run | None = None,
    depth: Depth = "auto",
    limit: int = 10,
    learn: bool = True,
    filters: Filters = Filters(),  # noqa: B008 (immutable)
) -> Run:
    """Store a run that is yet to be carried out: see `execution`. Raises ValidationError or Busy.

    It follows up `follows` or else the asker's latest run in `session`. To follow up someone else's run starts a
    session of the asker's own.
    """
    question = " ".join(clean(question).split())
    if not question:
        raise ValidationError({"question": _("Type a question.")})
    if len(question) > limits.QUESTION_CHARS:
        message = _("A question can have at most %(limit)s characters.") % {"limit": f"{limits.QUESTION_CHARS:,}"}
        raise ValidationError({"question": message})
    if len(session or "") > limits.SESSION_CHARS:
        raise ValidationError({"session": _("A session's name is too long.")})
    _count(asker)
    own = access.own_runs(asker.user, asker.visitor).filter(collection=collection)
    if follows:
        session = follows.session if own.contains(follows) else ""
    elif session:
        follows = own.filter(session=session).exclude(status=Run.Status.FAILED).first()
    user = asker.user if isinstance(asker.user, User) else None
    run = Run(collection=collection, user=user, visitor="" if user else asker.visitor, question=question)
    run.session, run.previous = session or str(uuid.uuid4()), follows
    run.depth, run.limit, run.learn, run.filters = depth, limit, learn, filters
    run.save(force_insert=True)
    return run


def delete(asker: Asker, run: Run) -> None:
    if not access.own_runs(asker.user, asker.visitor).contains(run):
        raise PermissionDenied(_("Only the person who asked can delete an answer."))
    with transaction.atomic():
        # Another person's follow-up must not be joined to a question that was never shared.
        Run.objects.filter(previous=run, user=run.user_id, visitor=run.visitor).update(previous=run.previous_id)
        run.delete()


def thread(run: Run, most: int = 20) -> list[Run]:
    """The runs that led to this one, oldest first. Of another person's runs it holds only the one that was shared."""
    earlier: list[Run] = []
    current = run
    while current.previous and len(earlier) < most and (current.user_id, current.visitor) == (run.user_id, run.visitor):
        current = current.previous
        earlier.append(current)
    return earlier[::-1]


def _count(asker: Asker) -> None:
    signed_in = asker.user.is_authenticated
    key = f"asked:{asker.user.pk if signed_in else asker.address}:{int(time.time() // 60)}"
    cache.add(key, 0, 120)
    if cache.incr(key) > (limits.QUESTIONS_PER_MINUTE if signed_in else limits.ANONYMOUS_QUESTIONS_PER_MINUTE):
        raise Busy(_("That is too many questions in one minute. Wait a little, then ask again."))
