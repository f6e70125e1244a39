"""A person's credits, each with its reason."""

from dataclasses import dataclass
from datetime import datetime

from django.contrib.auth.models import User
from django.db.models import QuerySet, Sum
from django.utils.translation import gettext as _

from feedback.models import Entry, Purchase, Transfer
from feedback.store import ledger, queries

Kind = Transfer.Kind


@dataclass(frozen=True)
class Line:
    id: int
    amount: int
    kind: str
    why: str
    template: int | None
    created: datetime


def entries(user: User) -> QuerySet[Entry]:
    return ledger.account(user.pk).entries.select_related("transfer__template__published")


def totals(user: User) -> dict[str, int]:
    """`held` was spent and may yet be refunded. `coming` is from sales that may yet be."""
    account, held = ledger.account(user.pk), Purchase.objects.filter(state=Purchase.State.HELD)
    waiting = {"held": held.filter(account=account), "coming": held.filter(template__author=user)}
    return {"balance": account.balance} | {
        name: rows.aggregate(sum=Sum("price"))["sum"] or 0 for name, rows in waiting.items()
    }


def line(entry: Entry) -> Line:
    """It never says who bought or used a template, or whom an answer helped."""
    transfer, user = entry.transfer, entry.account.user
    title = transfer.template and user and queries.published_title(user, transfer.template)
    why = {
        Kind.WELCOME: _("To get you started"),
        Kind.PURCHASE: _("You bought “%(title)s”"),
        Kind.SALE: _("Someone bought “%(title)s”"),
        Kind.REFUND: _("Refund for “%(title)s”, which did not help or was removed"),
        Kind.EXPOSURE: _("“%(title)s” was offered to someone new"),
        Kind.USE: _("Someone new used “%(title)s”"),
        Kind.BENEFIT: _("“%(title)s” gave someone a better answer"),
        Kind.ANSWER: _("A verified answer of yours helped someone new"),
        Kind.FEEDBACK: _("Your feedback helped to train a release that went live"),
    }[Kind(transfer.kind)] % {"title": title or _("a deleted template")}
    return Line(entry.pk, entry.amount, transfer.kind, why, transfer.template_id, transfer.created)
