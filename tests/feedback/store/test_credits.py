import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.db import IntegrityError, OperationalError, connection, transaction
from django.db.models import Sum
from django.utils import timezone

from feedback.models import Account, Entry, Exposure, Purchase, Release, Transfer, Use
from feedback.store import authoring, ledger, purchases, queries, settlement
from feedback.store.starters import STARTERS
from tests.feedback.driving import edited, on, run_of, undone
from tests.feedback.store.conftest import SECOND, applied, offers, on_run
from tests.feedback.store.shopping import balance, check_the_books


def on_sale(author, price):
    template = authoring.create(author, STARTERS["comparison"])
    authoring.publish(queries.own(author, template.pk), "everyone", price, 1)
    return template


def test_a_paid_template_is_locked_until_bought_and_then_pays_its_author(save, api, rita, owner):
    here = save(price=5)
    run = run_of(rita, SECOND, depth="fast")
    assert offers(rita, run)[0]["template"]["locked"] and rita.get(here).json()["steps"] is None
    preview = rita.get(on_run(run, here)).json()
    assert preview["searches"] == [] and "900" not in preview["after"]
    refused = (
        rita.get(f"{here}export/"),
        rita.post(f"{here}forks/"),
        rita.post(on_run(run, here)),
        rita.put(f"{here}installation/", {}),
    )
    assert [reply.status_code for reply in refused] == [403] * 4
    assert rita.post(f"{here}purchase/", {"price": 4}).status_code == 400
    for _ in range(2):
        assert rita.post(f"{here}purchase/", {"price": 5}).json()["steps"]
        child = applied(rita, here)
        applied(api, here)
    assert (balance(rita), balance(api), api.delete(here).status_code) == (15, 20, 400)
    for _ in range(2):
        call_command("settle")
    earned = {each["kind"]: each["amount"] for each in api.get("/api/v1/wallet/entries/").json()["results"]}
    assert earned == {"welcome": 20, "sale": 5, "exposure": 1, "use": 2, "benefit": 3} and balance(api) == 31

    draft = rita.get(f"/api/v1/runs/{child['id']}/draft/").json()
    copy = rita.post(f"/api/v1/runs/{child['id']}/draft/", draft | {"title": "Mine"}).json()
    copy = rita.post(f"/api/v1/templates/{copy['id']}/forks/").json()
    assert copy["credit"] == "olive"
    assert (
        rita.put(f"/api/v1/templates/{copy['id']}/publication/", {"visibility": "everyone", "version": 1}).status_code
        == 400
    )
    check_the_books()


def test_a_template_that_did_not_help_is_refunded_once_and_prices_can_be_off(save, api, rita, owner):
    here = save(price=8)
    for expected in (20, 12):
        rita.post(f"{here}purchase/", {"price": 8})
        undone(rita, applied(rita, here))
        settlement.settle(timezone.now())
        assert balance(rita) == expected and rita.get(here).json()["locked"] == (expected == 20)
    other = save(price=50)
    assert rita.put("/api/v1/store/", {"prices": False}).status_code == 403
    type(owner).objects.filter(pk=owner.pk).update(is_staff=True)
    assert api.put("/api/v1/store/", {"prices": False}).json() == {"prices": False}
    assert applied(rita, other) and balance(rita) == 12
    check_the_books()


def test_feedback_behind_a_live_release_earns_credits(plans, rita, api):
    for question in (SECOND, "Who suits banks?"):
        run = run_of(rita, question)
        edited(rita, run, on(run, "plans/grand.md", "label", grade=2))
    stock = Release.objects.create(collection=plans, number=0, state="chosen", chosen=timezone.now())
    release = Release.objects.create(
        collection=plans, number=1, parent=stock, state="waiting", recipe_data={"nudge": 1}
    )
    settlement.settle(timezone.now())
    assert balance(rita) == 20
    Release.objects.filter(pk=release.pk).update(state="chosen", chosen=timezone.now())
    for _ in range(2):
        settlement.settle(timezone.now())
    assert (balance(rita), balance(api)) == (22, 20)


def test_fifty_purchases_at_once_neither_overdraw_nor_charge_twice(owner, member):
    buyer, templates = member("rita"), [on_sale(owner, 6) for _ in range(10)]

    def buy(template):
        try:
            with suppress(ValidationError):
                purchases.buy(queries.listing(buyer, template.pk), 6)
        finally:
            connection.close()

    with ThreadPoolExecutor(50) as threads:
        list(threads.map(buy, templates * 5))
    assert ledger.account(buyer.pk).balance == 2 and len({each.template_id for each in Purchase.objects.all()}) == 3
    check_the_books()


def test_the_database_itself_refuses_what_would_unbalance_the_books(owner):
    account, treasury = ledger.account(owner.pk), ledger.system_account("treasury")
    for wrong in (
        lambda: ledger.move("too much", "use", account, treasury, 21),
        lambda: Entry.objects.create(transfer=Transfer.objects.get(), account=account, amount=1),
        lambda: Entry.objects.update(amount=5),
        lambda: Entry.objects.all().delete(),
        lambda: Account.objects.update(balance=99),
    ):
        with pytest.raises(IntegrityError), transaction.atomic():
            wrong()
    owner.delete()
    check_the_books()


def test_any_history_with_killed_settlements_balances_and_keeps_to_the_caps(transactional_db, member, monkeypatch):
    chance, people, move = random.Random(0), [member(name) for name in "abc"], ledger.move
    templates = [on_sale(people[at % 2], chance.choice([0, 3, 7])) for at in range(24)]
    kills = []

    def dying(*given):
        """The server ends the connection between a transfer and its commit, as when the worker is killed."""
        moved = move(*given)
        if chance.random() < 0.15:
            kills.append(given[0])
            connection.cursor().execute("SELECT pg_terminate_backend(pg_backend_pid())")
        return moved

    for _ in range(12):
        for _ in range(12):
            user, template = chance.choice(people), chance.choice(templates)
            with suppress(ValidationError):
                purchases.buy(listing := queries.listing(user, template.pk), listing.price)
            Exposure.objects.get_or_create(template=template, user=user)
            said = {"outcome": chance.choice([None, 0, 1, 1]), "automatic": chance.random() < 0.2}
            Use.objects.create(template=template, user=user, family="0" * 32, edits=[], **said)
        with monkeypatch.context() as patch, suppress(OperationalError):
            patch.setattr(ledger, "move", dying)
            settlement.settle(timezone.now())
        connection.close()
        check_the_books()
    settlement.settle(timezone.now() + timedelta(days=8))
    count = Transfer.objects.count()
    settlement.settle(timezone.now() + timedelta(days=8))
    assert len(kills) > 3 and Transfer.objects.count() == count and not Purchase.objects.filter(state="held")
    paid = dict(
        Entry.objects.filter(amount__gt=0)
        .exclude(transfer__pair="")
        .order_by()
        .values_list("transfer__pair")
        .annotate(Sum("amount"))
    )
    assert max(paid.values()) == ledger.PAIR_CAP and all(len(set(pair.split(":"))) == 2 for pair in paid)
    check_the_books()
