"""Everything that a user can do to their agent."""

from dataclasses import replace
from typing import Literal, get_args

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F, QuerySet
from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext as _

from agents.models import RULINGS, Agent, Baseline, DraftDecision, Proposal, Review
from agents.profile import describe, learning
from agents.profile.observations import OPTIONS
from agents.review import queue, trust
from agents.schemas import Ruling
from feedback import memory_queue
from feedback.log import erasing
from feedback.models import Actor, AgentWeight, Event
from search import access

RulingKind = Literal["pin", "reverse", "deny", "release"]
RULING_KINDS: tuple[RulingKind, ...] = get_args(RulingKind)
MOST_RULINGS = 100


def current(user: User) -> Agent:
    agent = Agent.for_user(user.pk)
    return learning.relearn(user.pk) if agent.stale else agent


@transaction.atomic
def configure(user: User, **choices: bool) -> None:
    """`enabled` and `may_apply`. While it is off it learns nothing, changes nothing, and its labels do not count."""
    queue.ask_for(Review.objects.filter(user=user, sheet_data__isnull=True, strength__gt=0))  # lost while it was off
    if choices.get("enabled"):
        Agent.objects.filter(user=user, enabled=False).update(since=timezone.now())
    agent = Agent.objects.update_or_create(user=user, defaults=choices)[0]
    for agent_weight in AgentWeight.objects.filter(user=user).select_related("collection"):
        trust.update_agent_weight(agent, agent_weight.collection)


@transaction.atomic
def rule(user: User, key: str, word: RulingKind) -> None:
    """Hold a belief fast, hold its opposite, deny it, or leave it to the evidence again. Raises ValidationError."""
    agent = learning.relearn(user.pk)
    if not (
        stated := next(
            (statement for statement in describe.statements(user, agent) if statement.belief.key == key), None
        )
    ):
        raise ValidationError({"key": _("Your profile has no such belief. It may have faded.")})
    if word == "reverse" and not stated.has_opposite:
        raise ValidationError({"ruling": _("That has no opposite. Mark it as wrong instead.")})
    belief, rulings = replace(stated.belief, evidence=()), agent.rulings
    rulings.pop(key, None)
    if word == "deny":
        rulings[key] = Ruling(belief, denied=True)
    elif word != "release":
        rivals = [
            k for k, ruling in rulings.items() if ruling.belief.kind == belief.kind in OPTIONS and not ruling.denied
        ]
        rulings = {other: ruling for other, ruling in rulings.items() if other not in rivals}
        rulings[key] = Ruling(replace(belief, sign=-belief.sign if word == "reverse" else belief.sign or 1))
    if len(rulings) > MOST_RULINGS:
        raise ValidationError(_("You can pin or correct at most %(limit)s things.") % {"limit": MOST_RULINGS})
    Agent.objects.filter(user=user).update(ruling_data=RULINGS.dump_python(rulings, mode="json"))
    learning.relearn(user.pk)


def agent_events(user: User) -> QuerySet[Event]:
    """The events that a reset erases."""
    return erasing.with_undos(Event.objects.filter(user=user, actor=Actor.AGENT))


@transaction.atomic
def reset(user: User) -> None:
    """Forget the profile and the earned trust, and erase the agent's feedback. The user's own feedback stays."""
    reviews = Review.objects.filter(user=user)
    for collection_id in sorted(set(reviews.values_list("collection", flat=True))):
        memory_queue.mark_stale(collection_id)  # locks are taken in the order of the log, the reviews, the agent
    reviews.update(outcome=Review.Outcome.RESET, due=None, changes=F("changes") + 1)
    reviews.update(sheet_data=None, opinion_data=None, chosen={}, documents=[], strength=0, worth=0)
    erasing.erase(agent_events(user))
    Proposal.objects.filter(review__user=user).delete()
    DraftDecision.objects.filter(user=user).delete()
    AgentWeight.objects.filter(user=user).delete()
    blank = {"profile_data": {}, "ruling_data": {}, "collections": [], "may_apply": False, "since": timezone.now()}
    Agent.objects.update_or_create(user=user, defaults=blank)
    Baseline.objects.filter(collection__in=reviews.values("collection")).update(stale=True)


@transaction.atomic
def dismiss(user: User, proposal_id: int) -> Proposal:
    """That is a verdict against a suggestion, and none on a question."""
    own = Proposal.objects.filter(review__user=user, review__collection__in=access.collections(user), offered=True)
    if not (proposal := own.filter(pk=proposal_id).select_related("review").first()):
        raise Http404(_("Your agent does not suggest that any more."))
    queue.ask_for(Review.objects.filter(pk=proposal.review_id))
    own.filter(pk=proposal_id).update(dismissed=True)
    return proposal
