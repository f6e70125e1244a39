"""When a user corrects two questions in the same way, their agent drafts the template and asks whether to save it.

A draft is worked out from the runs each time, so it holds nothing that has been undone, erased or restricted.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, Max, OuterRef, Q, QuerySet
from django.utils.crypto import salted_hmac
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from agents.models import Agent, DraftDecision, Review
from feedback.models import Actor, Event, Template
from feedback.schemas.patterns import SLOT
from feedback.schemas.template_spec import OPS, TITLE_CHARS, TemplateSpec, checked
from feedback.store import authoring, drafting, generalizing
from search import access
from search.models import Run
from search.pipeline.edits import apply_answer

RECENT = 20  # corrected questions that a new correction is compared with


@dataclass(frozen=True)
class Draft:
    spec: TemplateSpec
    earlier: Run  # that was corrected in the same way

    @property
    def key(self) -> str:
        """The same for the same way of correcting. Steps without slots are that only for one form of question."""
        steps, patterns = self.spec.steps, () if generalizing.has_slots(self.spec.steps) else self.spec.patterns
        content = json.dumps([steps, patterns], sort_keys=True, ensure_ascii=False).casefold()
        return salted_hmac("template draft", content, algorithm="sha256").hexdigest()[:32]


def draft_for(user: User, run: Run) -> Draft | None:
    """`run` has been opened for the user."""
    if run.user_id != user.pk or not (corrections := _own_corrections(run)):
        return None
    if not (Agent.for_user(user.pk).enabled and _learnable(user).filter(family=run.family).exists()):
        return None
    for earlier in _recently_corrected(user, run):
        if (theirs := _own_corrections(earlier)) and (spec := generalizing.generalize(theirs, corrections)):
            with suppress(ValidationError):  # not every question makes a pattern
                draft = Draft(checked(replace(spec, title=_title(spec)).as_json()), earlier)
                return None if _is_settled(user, draft) else draft
    return None


@transaction.atomic
def save(user: User, run: Run, key: str, title: str = "") -> Template:
    """As a private template, once. `key` is that of the draft which they saw. Raises ValidationError."""
    Agent.objects.select_for_update().get_or_create(user=user)  # so a repeat waits for the first
    draft = draft_for(user, run)
    if not draft or draft.key != key:
        decided = (decision for decision in DraftDecision.objects.filter(user=user) if decision.key == key)
        if (decision := next(decided, None)) and decision.template:
            return decision.template
        raise ValidationError(_("Your agent does not suggest that any more."))
    spec = checked(replace(draft.spec, title=title.strip() or draft.spec.title).as_json())
    template = authoring.save_run(user, run, spec)
    DraftDecision.objects.update_or_create(user=user, key=key, defaults={"template": template})
    return template


def decline(user: User, run: Run) -> None:
    if draft := draft_for(user, run):
        DraftDecision.objects.get_or_create(user=user, key=draft.key)


def _learnable(user: User) -> QuerySet[Run]:
    """The searches that the agent may learn from. A federated one has at most the reviews of its projections."""
    reviews, barred = Review.objects.filter(user=user), [*Review.CLOSED, Review.Outcome.ERASED]
    reviewed = Q(family__in=reviews.exclude(outcome__in=barred).values("family"))
    of_barred = reviews.filter(outcome__in=barred, run__origin__family=OuterRef("family"))
    federated = Q(~Exists(of_barred), projected=True)
    if since := Agent.for_user(user.pk).since:
        federated &= ~Q(Exists(Run.objects.filter(family=OuterRef("family"), created__lt=since)))
    return access.own_runs(user).filter(reviewed | federated)


def _recently_corrected(user: User, run: Run) -> Iterator[Run]:
    """The last version of each of their other questions in the collection, the latest first."""
    edits = Event.objects.standing().filter(user=user, actor=Actor.PERSON, kind__in=OPS)
    corrected = Q(family__in=edits.values("family")) | Q(projected=True, parent__isnull=False)
    others = _learnable(user).filter(corrected, collection=run.collection_id).exclude(family=run.family)
    families = others.values("family").annotate(last=Max("created")).order_by("-last")[:RECENT]
    versions = access.own_runs(user).filter(status=Run.Status.DONE).order_by("-created")
    for row in families:
        if version := versions.filter(family=row["family"]).first():
            yield access.opened(user, version)


def _own_corrections(run: Run) -> drafting.Corrections | None:
    """None if a template or the agent had a hand in them, or if the result got a thumbs-down."""
    if run.status != Run.Status.DONE or not (made := run.record.corrections):
        return None
    if any(applied.actor != Actor.PERSON for applied in made) or apply_answer.rating(run.record.edits) == -1:
        return None
    return drafting.corrections_of(run)


def _title(spec: TemplateSpec) -> str:
    return Truncator(SLOT.sub("…", spec.patterns[0])).chars(TITLE_CHARS)


def _is_settled(user: User, draft: Draft) -> bool:
    """Whether they have decided on it, or have made such a template by themselves."""
    content = draft.spec.as_json()
    own = Template.objects.filter(author=user, latest__data__steps=content["steps"])
    if not generalizing.has_slots(draft.spec.steps):
        own = own.filter(latest__data__patterns__contains=content["patterns"])
    return DraftDecision.objects.filter(user=user, key=draft.key).exists() or own.exists()
