"""Template recommendation: whether a user's agent recommends a template on offer, and why."""

from django.db.models import Avg

from agents.models import Agent
from agents.profile import serving
from feedback.store.queries import Listing
from search.core.question import Style
from search.messages import Message
from search.messages import gettext_noop as _

_HELPS = 0.5


def reason(listing: Listing) -> Message | None:
    """The user's own experience of it outweighs everyone else's."""
    agent, template = Agent.for_user(listing.user.pk), listing.template
    if not agent.enabled:
        return None
    own = template.uses.filter(user=listing.user, private=False).aggregate(mean=Avg("outcome"))["mean"]
    if own is not None:
        return Message(_("It has helped you before.")) if own > _HELPS else None
    usual = serving.habits(agent.profile).style
    styles = [
        Style(**{k: step[k] for k in step if k != "op"})
        for step in listing.redacted_spec().steps
        if step["op"] == "style"
    ]
    if usual and usual in styles and template.benefit >= _HELPS and not listing.is_locked:
        return Message(_("It answers in the style that you usually choose."))
    return Message(_("It has helped most of the people who tried it.")) if template.low > _HELPS else None
