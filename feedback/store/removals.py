"""What becomes of the people who have a template when its author's account is erased, and how they are told."""

from contextlib import suppress

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import QuerySet
from django.http import Http404

from feedback.models import Install, Purchase, RemovalNotice, Template
from feedback.store import authoring, examples, ledger, queries, settlement


def hand_over(template: Template) -> None:
    """Before it is deleted. A held payment is refunded. Others who paid for it or installed it keep a copy."""
    if not template.published:
        return
    with ledger.locked_transaction():
        bought = template.purchases.exclude(state=Purchase.State.REFUNDED).exclude(account__user=None)
        holders = {*bought.values_list("account__user", flat=True), *template.installs.values_list("user", flat=True)}
        refunded = set()
        for purchase in template.purchases.filter(state=Purchase.State.HELD):
            settlement.refund(purchase)
            refunded.add(purchase.account.user_id)
        for user in User.objects.filter(pk__in=holders - {template.author_id}):
            copy = None if user.pk in refunded else _copy_for(user, template)
            title = queries.published_title(user, template)
            RemovalNotice.objects.create(user=user, title=title, copy=copy, refunded=user.pk in refunded)


def notices(user: User) -> QuerySet[RemovalNotice]:
    return RemovalNotice.objects.filter(user=user)


def dismiss(user: User) -> None:
    notices(user).delete()


def _copy_for(user: User, template: Template) -> Template | None:
    """Installed as the template was. None if it is out of their reach or locked, or they have no room."""
    with suppress(Http404, PermissionDenied, ValidationError):
        copy = authoring.fork(queries.listing(user, template.pk))
        Install.objects.filter(user=user, template=template).update(template=copy)
        examples.move_wordings(user, template, copy)
        return copy
    return None
