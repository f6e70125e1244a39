"""Buying and installing. A price waits in escrow until a settlement has seen whether the template helped."""

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from feedback.models import Account, Install, Purchase, Transfer
from feedback.models.ledger import ESCROW
from feedback.store import ledger, queries
from feedback.store.queries import Listing


def buy(listing: Listing, price: int) -> None:
    """`price` is the one that the buyer saw. To buy again, or what is free, only installs. Raises ValidationError."""
    user, wallet = listing.user, ledger.account(listing.user.pk)
    with ledger.locked_transaction():
        now = queries.listing(user, listing.template.pk)
        if now.is_locked:
            if now.price != price:
                raise ValidationError(_("The price is now %(n)s credits. Nothing was charged.") % {"n": now.price})
            if (balance := Account.objects.get(pk=wallet.pk).balance) < price:
                why = _("This costs %(price)s credits, and you have %(n)s. Your wallet says how to earn more.")
                raise ValidationError(why % {"price": price, "n": balance})
            again = Purchase.objects.filter(template=now.template, account=wallet).exists()
            purchase = Purchase.objects.create(template=now.template, account=wallet, price=price, final=again)
            ledger.move(
                f"purchase:{purchase.pk}",
                Transfer.Kind.PURCHASE,
                wallet,
                ledger.system_account(ESCROW),
                price,
                now.template.pk,
            )
        Install.objects.get_or_create(template=now.template, user=user)


def install(listing: Listing, automatic: bool) -> None:
    listing.unlocked_spec()
    Install.objects.update_or_create(template=listing.template, user=listing.user, defaults={"automatic": automatic})


def uninstall(listing: Listing) -> None:
    listing.template.installs.filter(user=listing.user).delete()


def waive_refund(listing: Listing) -> None:
    """Whoever forks a template keeps it, and so gives up a refund."""
    queries.purchases(listing.user).filter(template=listing.template).update(final=True)
