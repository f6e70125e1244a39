"""Ask a question, or delete one."""

import uuid
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Exists, Min, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from search import access, limits, plugins, races, rates, signals
from search.core.question import Depth, Filters, Style
from search.models import Run
from search.parsers import clean
from search.redaction import erase_context, for_same_viewer
from search.runs import storing
from search.runs.scope import Federation, Scope, collections_of, continuing


@dataclass(frozen=True)
class Asker:
    user: access.Viewer
    visitor: str = ""  # stands for a browser that is not signed in
    address: str = ""  # where such a browser's requests come from


def ask(asker: Asker, scope: Scope, question: str, **options: Any) -> Run:
    """`new_run`, stored."""
    return storing.store(new_run(asker, scope, question, **options))


def new_run(
    asker: Asker,
    scope: Scope,
    question: str,
    *,
    session: str = "",
    follows: Run | None = None,
    depth: Depth = "auto",
    limit: int = 10,
    learn: bool = True,
    filters: Filters | None = None,
    style: Style | None = None,
) -> Run:
    """A run that is yet to be stored and carried out: see `execution`. Raises ValidationError or Busy.

    It follows up `follows` or else the asker's latest run in `session`. To follow up someone else's run starts a
    session of the asker's own. Unless they are given, it keeps that run's style, and filters that came from an edit.
    A first question takes the asker's usual style.
    """
    question = " ".join(clean(question).split())
    if not question:
        raise ValidationError({"question": _("Type a question.")})
    if len(question) > limits.QUESTION_CHARS:
        message = _("A question can have at most %(limit)s characters.") % {"limit": f"{limits.QUESTION_CHARS:,}"}
        raise ValidationError({"question": message})
    if len(session or "") > limits.SESSION_CHARS:
        raise ValidationError({"session": _("A session's name is too long.")})
    if not (searched := collections_of(scope)):
        raise ValidationError({"collections": _("Choose at least one collection.")})
    count_request(asker)
    if follows and not continuing(Run.objects.all(), scope).contains(follows):
        follows = None
    if follows or session:
        own = continuing(access.own_runs(asker.user, asker.visitor), scope)
        if follows:
            session = follows.session if own.contains(follows) else ""
        else:
            follows = _last_turn(own.filter(session=session).exclude(status=Run.Status.FAILED))
    user = asker.user if isinstance(asker.user, User) else None
    run = Run(collection=searched[0], user=user, visitor="" if user else asker.visitor, question=question)
    run.session, run.previous = session or str(uuid.uuid4()), follows
    run.depth, run.limit = depth, limit
    run.learn = learn and not (follows and follows.is_private)  # a follow-up may borrow a private question's words
    if isinstance(scope, Federation):
        run.collections, run.web = [each.pk for each in searched], scope.web
        run.learn, run.projected = False, run.learn
    carried = follows.filters if follows and follows.filters_carry else Filters()
    run.filters = carried if filters is None else filters
    run.filters_carry = bool(carried) and run.filters == carried
    if style is None:
        style = follows.style if follows else plugins.habits(asker.user).style
    run.style = style
    return run


@races.retrying
def delete(asker: Asker, run: Run) -> None:
    """Delete a question, with all the asker's versions of its answer."""
    own = access.own_runs(asker.user, asker.visitor)
    if not own.contains(run):
        raise PermissionDenied(_("Only the person who asked can delete an answer."))
    with transaction.atomic():
        races.hold(run.collection_id, run.user_id)
        # Another person's follow-up must not be joined to a question that was never shared.
        own.filter(previous__family=run.family).update(previous=run.previous_id)
        theirs = Run.objects.filter(user=run.user_id, visitor=run.visitor)
        versions = theirs.filter(Q(family=run.family) | Q(origin__family=run.family))
        doomed = dict(
            Run.objects.filter(pk__in=versions.values("pk")).select_for_update().values_list("pk", "collection")
        )
        Run.objects.filter(pk__in=doomed).only("pk").delete()
        alike = theirs.exclude(collections=[]) if run.is_federated else continuing(theirs, run.collection)
        session = alike.filter(session=run.session).values("pk")
        followers = erase_context(Run.objects.filter(Q(pk__in=session) | Q(origin__in=session)), run.question)
    for collection_id in sorted(set(doomed.values())):
        signals.runs_deleted.send(Run, collection_id=collection_id, redacted_families=followers)


def _last_turn(runs: QuerySet[Run]) -> Run | None:
    """The latest version of the latest question: to correct an earlier one does not rewind the conversation."""
    last = runs.values("family").annotate(asked=Min("created")).order_by("-asked").first()
    return runs.filter(family=last["family"]).first() if last else None


def latest_versions(runs: QuerySet[Run]) -> QuerySet[Run]:
    """Of one person's runs, one for each question that they asked."""
    return runs.exclude(Exists(runs.filter(family=OuterRef("family"), created__gt=OuterRef("created"))))


def thread(run: Run, most: int = 20) -> list[Run]:
    """The runs that led to this one, oldest first. Of another person's runs it holds only the one that was shared."""
    earlier: list[Run] = []
    current = run
    while current.previous and len(earlier) < most and (current.user_id, current.visitor) == (run.user_id, run.visitor):
        current = for_same_viewer(run, current.previous)
        earlier.append(current)
    return earlier[::-1]


def count_request(asker: Asker) -> None:
    """Raises Busy."""
    if asker.user.is_authenticated:
        who, most = str(asker.user.pk), settings.WHETSTONE_RATE_LIMIT or limits.QUESTIONS_PER_MINUTE
    else:
        who = rates.network(asker.address)
        most = settings.WHETSTONE_VISITOR_RATE_LIMIT or limits.ANONYMOUS_QUESTIONS_PER_MINUTE
    rates.count(f"asked:{who}", most, 60, _("That is too many questions in one minute. Wait a little, then ask again."))
