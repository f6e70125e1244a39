from django import template
from django.contrib.auth.models import User
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from agents.models import Agent, Proposal
from agents.suggestions import Advice, Suggestion
from feedback.pages.presenters import words
from search import access
from search.core import edits as v
from search.models import Run

register = template.Library()


@register.simple_tag
def suggestions_for(viewer: access.Viewer, run: Run) -> list[Suggestion]:
    return [suggestion for suggestion in Advice(viewer, run).open if not suggestion.proposal.asks]


@register.filter
def has_agent_news(user: User) -> bool:
    """Whether their agent has learned something that changes their searches, or has made a suggestion."""
    agent, suggested = Agent.for_user(user.pk), Proposal.objects.filter(review__user=user, offered=True, asks=False)
    return any(belief.firm and belief.sign for belief in agent.profile.beliefs) or suggested.exists()


@register.filter
def suggests(suggestions: list[Suggestion], edits: list[v.Edit]) -> bool:
    return any(suggestion.edits == list(edits) for suggestion in suggestions)


@register.filter
def as_advice(suggestion: Suggestion) -> str:
    """Its edits as one imperative sentence."""
    first, name = suggestion.edits[0], words.describe_edit(suggestion.made[0])[1]
    if suggestion.passage:
        template = _("Answer from “%(name)s”") if getattr(first, "grade", 0) else _("Leave out “%(name)s”")
        name = Truncator(suggestion.passage.title or suggestion.passage.source).chars(80)
    elif isinstance(first, v.PlanEdit):
        template, name = (
            _("Search for “%(name)s”"),
            "” + “".join(getattr(edit, "text", "") for edit in suggestion.edits),
        )
    elif isinstance(first, v.Restyle):
        template = _("Change the style: %(name)s")
    else:
        template = _("Take out “%(name)s”")
    return template % {"name": name}
