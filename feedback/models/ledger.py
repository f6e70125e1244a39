"""Credits, in double entry. Triggers keep each balance, and refuse an unbalanced transfer or any change to an entry."""

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from feedback.models.events import Event
from feedback.models.store import Template

TREASURY, ESCROW = "treasury", "escrow"


class Account(models.Model):
    """A person's, which outlives them so that the books still balance, or else one of the store's two."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    name = models.CharField(max_length=10, null=True, unique=True)  # noqa: DJ001 (blanks would not be unique)
    balance = models.BigIntegerField(default=0)

    class Meta:
        verbose_name, verbose_name_plural = _("wallet"), _("wallets")
        constraints = [
            models.CheckConstraint(
                condition=models.Q(balance__gte=0) | models.Q(name=TREASURY, name__isnull=False), name="no_overdraft"
            )
        ]

    def __str__(self) -> str:
        return self.name or f"account {self.pk}"


class Transfer(models.Model):
    class Kind(models.TextChoices):
        WELCOME = "welcome"
        PURCHASE = "purchase"
        SALE = "sale"
        REFUND = "refund"
        EXPOSURE = "exposure"
        USE = "use"
        BENEFIT = "benefit"
        FEEDBACK = "feedback"
        ANSWER = "answer"

    key = models.CharField(max_length=100, unique=True)  # what it pays for, which is never paid for twice
    kind = models.CharField(max_length=10, choices=Kind)
    template = models.ForeignKey(Template, models.SET_NULL, null=True, related_name="+")
    pair = models.CharField(max_length=50, blank=True, db_index=True)  # of a reward: who earned it, and through whom
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.key


class Entry(models.Model):
    transfer = models.ForeignKey(Transfer, models.PROTECT, related_name="entries")
    account = models.ForeignKey(Account, models.PROTECT, related_name="entries")
    amount = models.BigIntegerField()

    class Meta:
        ordering = ["-id"]
        verbose_name, verbose_name_plural = _("ledger entry"), _("ledger entries")
        constraints = [models.CheckConstraint(condition=~models.Q(amount=0), name="entry_amount")]

    def __str__(self) -> str:
        return f"{self.amount:+}"


class Purchase(models.Model):
    class State(models.TextChoices):
        HELD = "held"  # in escrow
        PAID = "paid"
        REFUNDED = "refunded"

    template = models.ForeignKey(Template, models.SET_NULL, null=True, related_name="purchases")
    account = models.ForeignKey(Account, models.PROTECT, related_name="+")
    price = models.PositiveSmallIntegerField()
    state = models.CharField(max_length=10, choices=State, default=State.HELD, db_index=True)
    final = models.BooleanField(default=False)  # the buyer has taken a copy, or had a refund for it before
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["template", "account"], condition=~models.Q(state="refunded"), name="bought_once"
            )
        ]

    def __str__(self) -> str:
        return f"purchase {self.pk}"


class Thanks(models.Model):
    """A thumbs-up or a copy of someone else's verified answer, until it is settled."""

    event = models.OneToOneField(Event, models.CASCADE, primary_key=True, related_name="+")

    def __str__(self) -> str:
        return f"thanks {self.pk}"
