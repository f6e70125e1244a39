"""Account erasure: what becomes of a person's feedback, templates and credits."""

from collections.abc import Mapping
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import F

from feedback.log import erasing
from feedback.models import Case, Event, Review, Template, Use
from feedback.store import benefit, removals
from search.redaction import BLANK


def erase_from_log(user: User, families: Mapping[UUID, bool]) -> None:
    """`families` are other people's runs that held the user's words, each with whether the question was theirs."""
    erasing.erase(Event.objects.filter(user=user))
    asked = [family for family in families if families[family]]
    Case.objects.filter(family__in=asked).delete()
    erasing.blank_events(Event.objects.filter(family__in=asked), question=BLANK)
    erasing.blank_events(
        Event.objects.filter(family__in=families.keys() - set(asked), blanked=False).exclude(
            stage="evidence", query=F("question")
        )
    )


def erase_from_store(user: User) -> None:
    """Their account stays in the ledger without a name, so the books still balance."""
    own = Template.objects.filter(author=user)
    for template in own.select_related("published"):
        removals.hand_over(template)
    own.delete()
    Template.objects.filter(credit=user.username).update(credit="")
    judged = {
        pk for model in (Use, Review) for pk in model.objects.filter(user=user).values_list("template", flat=True)
    }
    for model in (Use, Review):
        model.objects.filter(user=user).delete()
    for template_id in sorted(judged):
        benefit.measure(template_id)
