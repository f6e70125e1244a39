"""Account erasure: what becomes of a person's feedback, templates and credits."""

from collections.abc import Mapping
from contextlib import suppress
from uuid import UUID

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db.models import F
from django.http import Http404

from feedback.log import erasing
from feedback.models import Case, Event, Purchase, Review, Template, Use
from feedback.store import authoring, benefit, ledger, queries, settlement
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
    """Their account stays in the ledger without a name, so the books still balance. Buyers keep a copy."""
    own = Template.objects.filter(author=user)
    with ledger.locked_transaction():
        for purchase in Purchase.objects.filter(template__author=user, state=Purchase.State.HELD):
            settlement.refund(purchase)
        for purchase in Purchase.objects.filter(template__author=user, state=Purchase.State.PAID):
            if (buyer := purchase.account.user) and purchase.template_id:
                with suppress(Http404, ValidationError):  # it is out of their reach, or they have no room
                    authoring.fork(queries.listing(buyer, purchase.template_id))
    own.delete()
    Template.objects.filter(credit=user.username).update(credit="")
    judged = {
        pk for model in (Use, Review) for pk in model.objects.filter(user=user).values_list("template", flat=True)
    }
    for model in (Use, Review):
        model.objects.filter(user=user).delete()
    for template_id in sorted(judged):
        benefit.measure(template_id)
