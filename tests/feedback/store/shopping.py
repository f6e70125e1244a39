"""The store's pages and its books, as a test looks at them."""

from django.contrib.auth.models import User
from django.db.models import Sum
from django.test import Client

from feedback.models import Account, Entry, Purchase
from feedback.store import ledger


def page_of(here):
    return here.replace("/api/v1/templates", "/store")


def browser_of(name):
    browser = Client()
    browser.force_login(User.objects.get(username=name))
    return browser


def balance(api):
    return api.get("/api/v1/wallet/").json()["balance"]


def check_the_books():
    for account in Account.objects.annotate(entered=Sum("entries__amount", default=0)):
        assert account.balance == account.entered and (account.balance >= 0 or account.name == "treasury")
    assert Entry.objects.aggregate(all=Sum("amount", default=0))["all"] == 0
    held = Purchase.objects.filter(state="held").aggregate(all=Sum("price", default=0))["all"]
    assert ledger.system_account("escrow").balance == held
