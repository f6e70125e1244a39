"""Consent that was withdrawn: to show a template or a review, to an agent, and to use a model or a token."""

from collections import Counter

from django.contrib.auth.models import User

from agents import actions as agents
from agents.models import Agent
from feedback.models import Review, Template
from feedback.store import benefit
from search.connectors.models import Source
from search.models import LanguageModel
from search.runs import language_model
from whetstone.operations.backups.replaced import Columns, Replaced

COLUMNS: Columns = {
    Template: ("id", "created", "visibility", "hidden"),
    Review: ("id", "created", "hidden"),
    Agent: ("user_id", "enabled", "may_apply"),
    LanguageModel: (),
    Source: ("collection_id", "location", "credentials"),
}
_NARROWEST_FIRST: list[str] = [
    Template.Visibility.PRIVATE,
    Template.Visibility.COLLECTION,
    Template.Visibility.EVERYONE,
]


def carry(live: Replaced) -> Counter[str]:
    _follow_language_model(live)
    _follow_repository_tokens(live)
    withdrawn = _withdraw_templates(live) + _withdraw_reviews(live)
    return Counter({"withdrawn templates and reviews": withdrawn, "agents switched off": _restrain_agents(live)})


def _withdraw_templates(live: Replaced) -> int:
    """One that was deleted comes back for its author alone."""
    standing, count = live.counterparts(Template), 0
    for template in Template.objects.all():
        if later := standing.get(template.pk):
            visibility = min(template.visibility, later.visibility, key=_NARROWEST_FIRST.index)
            hidden = later.hidden or template.hidden
        elif template.author_id in live.users and live.knew(template):
            visibility, hidden = Template.Visibility.PRIVATE, template.hidden
        else:
            continue
        if (visibility, hidden) != (template.visibility, template.hidden):
            count += Template.objects.filter(pk=template.pk).update(visibility=visibility, hidden=hidden)
    return count


def _withdraw_reviews(live: Replaced) -> int:
    standing, count = live.counterparts(Review), 0
    for review in Review.objects.filter(template__in=live.counterparts(Template), user__in=live.users):
        later = standing.get(review.pk)
        if later is None and live.knew(review):
            review.delete()
        elif later and later.hidden and not review.hidden:
            Review.objects.filter(pk=review.pk).update(hidden=True)
        else:
            continue
        benefit.measure(review.template_id)
        count += 1
    return count


def _restrain_agents(live: Replaced) -> int:
    count = 0
    for later in live.rows(Agent):
        agent = Agent.for_user(later.user_id)
        lost = [right for right in ("enabled", "may_apply") if getattr(agent, right) and not getattr(later, right)]
        if lost and later.user_id in live.users:
            agents.configure(User.objects.get(pk=later.user_id), **dict.fromkeys(lost, False))
            count += 1
    return count


def _follow_repository_tokens(live: Replaced) -> None:
    """A token that was replaced or forgotten, or whose source was removed, is not used again."""
    if live.has_diverged or not live.has(Source, "credentials"):
        return
    standing = {(source.collection_id, source.location): source.credentials for source in live.rows(Source)}
    for source in Source.objects.filter(collection__in=live.collections):
        credentials = standing.get((source.collection_id, source.location), "")
        Source.objects.filter(pk=source.pk).update(credentials=credentials)


def _follow_language_model(live: Replaced) -> None:
    """Documents must not go to a server that the operator has since left, nor with a key that has been replaced."""
    if live.has_diverged or not live.has(LanguageModel):
        return
    if not (rows := live.rows(LanguageModel)):
        language_model.disconnect()
    elif live.has(LanguageModel, "credentials"):
        language_model.disconnect()
        rows[0].save()
    elif not LanguageModel.objects.filter(base_url=rows[0].base_url).exists():
        language_model.disconnect()
