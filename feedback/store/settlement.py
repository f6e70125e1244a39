"""Settlement: close escrows and pay rewards, one transaction an item, so that it can be killed and run again."""

import datetime

from django.db.models import Count, Max

from feedback.log import judgments
from feedback.memory import trust
from feedback.models import Account, Actor, Event, Exposure, Purchase, Release, Template, Transfer, Use
from feedback.models.ledger import ESCROW
from feedback.models.store import KEPT, NO_CHANGE
from feedback.store import answer_rewards, ledger

Kind = Transfer.Kind

REWARDS = {Kind.EXPOSURE: 1, Kind.USE: 2, Kind.BENEFIT: 3}  # each once for a template and a person
MOST_FOR_A_RELEASE = 20  # at one for each question
GRACE_PERIOD = datetime.timedelta(hours=1)  # the nightly one leaves what is newer for the next
# After which a purchase is paid out, though nothing has shown whether it helps.
ESCROW_TIMEOUT = datetime.timedelta(days=7)


def settle(before: datetime.datetime) -> None:
    """All that happened before that time."""
    for pk in Purchase.objects.filter(state=Purchase.State.HELD, created__lt=before).values_list("pk", flat=True):
        with ledger.locked_transaction():
            if purchase := Purchase.objects.filter(pk=pk, state=Purchase.State.HELD).first():
                _close(purchase, before)
    for model in (Exposure, Use):
        due = model.objects.filter(settled=False, created__lt=before)
        for pk in due.order_by("pk").values_list("pk", flat=True):
            with ledger.locked_transaction():
                if item := due.filter(pk=pk).select_for_update(no_key=True).first():
                    for kind in _reward_kinds(item):
                        _reward(item.template, item.user_id, kind)
                    due.filter(pk=pk).update(settled=True)
    answer_rewards.settle(before)
    for release in Release.objects.filter(rewarded=False, chosen__isnull=False, created__lt=before):
        with ledger.locked_transaction():
            if Release.objects.filter(pk=release.pk, rewarded=False).update(rewarded=True):
                _reward_contributors(release)


def _close(purchase: Purchase, before: datetime.datetime) -> None:
    template, buyer = purchase.template, purchase.account
    uses = Use.objects.filter(template=template, user=buyer.user_id, created__range=(purchase.created, before))
    best = uses.aggregate(best=Max("outcome"))["best"]
    failed = best is not None and best <= NO_CHANGE and not purchase.final
    if not (template and template.author_id) or template.hidden or failed:
        refund(purchase)
    elif best is not None or purchase.final or purchase.created < before - ESCROW_TIMEOUT:
        _release(purchase, Purchase.State.PAID, Kind.SALE, ledger.account(template.author_id))


def refund(purchase: Purchase) -> None:
    """Of one that is held. Call it in a `ledger.locked_transaction`."""
    if purchase.template:
        purchase.template.installs.filter(user=purchase.account.user_id).delete()
    _release(purchase, Purchase.State.REFUNDED, Kind.REFUND, purchase.account)


def _release(purchase: Purchase, state: Purchase.State, kind: Transfer.Kind, target: Account) -> None:
    ledger.move(
        f"close:{purchase.pk}", kind, ledger.system_account(ESCROW), target, purchase.price, purchase.template_id
    )
    purchase.state = state
    purchase.save(update_fields=["state"])


def _reward_kinds(item: Exposure | Use) -> list[Transfer.Kind]:
    """A use that was undone, that was private or that nobody chose earns nothing."""
    if isinstance(item, Exposure):
        return [Kind.EXPOSURE]
    if item.automatic or item.private or not item.outcome:
        return []
    return [Kind.USE, Kind.BENEFIT] if item.outcome >= KEPT else [Kind.USE]


def _reward(template: Template, user: int, kind: Transfer.Kind) -> None:
    if template.author_id and template.author_id != user and not template.hidden:
        ledger.reward(f"{kind}:{template.pk}:{user}", kind, template.author_id, user, REWARDS[kind], template.pk)


def _reward_contributors(release: Release) -> None:
    """Those whose own judgments it was the first to be trained on, unless they have lost the collection's trust."""
    if not (release.recipe_data and release.parent):
        return
    judged = Event.objects.standing().filter(collection=release.collection_id, actor=Actor.PERSON, user__isnull=False)
    judged = judged.filter(kind__in=(*judgments.KINDS, "cut"), created__lt=release.created)
    if release.parent.recipe_data:
        judged = judged.filter(created__gte=release.parent.created)
    counts = dict(judged.order_by().values_list("user").annotate(questions=Count("query", distinct=True)))
    trusted = trust.current(release.collection, set(counts))
    for user in (candidate for candidate in counts if trusted.get(candidate)):
        amount = min(counts[user], MOST_FOR_A_RELEASE)
        ledger.reward(f"release:{release.pk}:{user}", Kind.FEEDBACK, user, release.collection.owner_id, amount)
