"""Move credits. Every move has a key, so to ask for it twice moves them once."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import connection, transaction
from django.db.models import QuerySet, Sum
from django.utils import timezone

from feedback.models import Account, Entry, Transfer
from feedback.models.ledger import TREASURY
from search.jobs import Lock

WELCOME = 20
PAIR_CAP, PAIR_PERIOD = 30, timedelta(days=30)  # of the rewards that one person can bring another


@contextmanager
def locked_transaction() -> Iterator[None]:
    """A transaction in which nobody else writes the ledger, so a balance or a cap that was read still holds."""
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(%s, 0)", [Lock.LEDGER])
        yield


def system_account(name: str) -> Account:
    return Account.objects.get_or_create(name=name)[0]


def account(user_id: int) -> Account:
    """A new one comes with a few credits."""
    if wallet := Account.objects.filter(user=user_id).first():
        return wallet
    with locked_transaction():
        wallet = Account.objects.get_or_create(user_id=user_id)[0]
        move(f"welcome:{wallet.pk}", Transfer.Kind.WELCOME, system_account(TREASURY), wallet, WELCOME)
    return Account.objects.get(pk=wallet.pk)


def move(
    key: str,
    kind: Transfer.Kind,
    source: Account,
    target: Account,
    amount: int,
    template: int | None = None,
    pair: str = "",
) -> bool:
    """Whether they moved just now. Call it in a `locked_transaction`. The database refuses an overdraft."""
    transfer, fresh = Transfer.objects.get_or_create(
        key=key, defaults={"kind": kind, "template_id": template, "pair": pair}
    )
    if fresh:
        Entry.objects.bulk_create(
            Entry(transfer=transfer, account=party, amount=sum_)
            for party, sum_ in ((source, -amount), (target, amount))
        )
    return fresh


def reward(key: str, kind: Transfer.Kind, earner: int, through: int, amount: int, template: int | None = None) -> None:
    """From the treasury, as far as the pair's cap allows. Call it in a `locked_transaction`."""
    pair = f"{earner}:{through}"
    if (amount := min(amount, PAIR_CAP - paid_lately(Entry.objects.filter(transfer__pair=pair)))) > 0:
        move(key, kind, system_account(TREASURY), account(earner), amount, template, pair)


def paid_lately(entries: QuerySet[Entry]) -> int:
    lately = entries.filter(transfer__created__gt=timezone.now() - PAIR_PERIOD, amount__gt=0)
    return lately.aggregate(paid=Sum("amount"))["paid"] or 0
