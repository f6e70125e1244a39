"""Credits for a verified answer that helps other people."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from feedback.fixes import curating
from feedback.models import Thanks
from feedback.store import answer_rewards, ledger, settlement
from search.models import Role
from tests.feedback.driving import edited, on, run_of, undone
from tests.feedback.store.shopping import balance, browser_of, check_the_books

QUESTION = "Who suits banks?"
UP, DOWN = ({"op": "rate", "value": value} for value in (1, -1))


@pytest.fixture
def answer(plans, owner):
    return curating.add(owner, plans, [QUESTION], "Grand does.", [])


def asked(api, question=QUESTION, **fields):
    return run_of(api, question, depth="fast", **fields)


def liked(api, question=QUESTION, **fields):
    return edited(api, asked(api, question, **fields), UP)


def signal(api, run, **fields):
    assert api.post(f"/api/v1/runs/{run['id']}/signals/", fields).status_code == 204
    return run


def copied(api):
    return signal(api, asked(api), kind="copy")


def earned(api):
    settlement.settle(timezone.now())
    check_the_books()
    assert not Thanks.objects.exists()
    return balance(api) - ledger.WELCOME


def test_each_person_whom_it_helps_earns_its_author_credits_once(answer, api, rita, api_as, member, plans):
    liked(rita), copied(rita)
    settlement.settle(timezone.now() - settlement.GRACE_PERIOD)
    assert balance(api) == ledger.WELCOME
    assert earned(api) == 3
    liked(rita), copied(api_as(member("sam", plans)))
    assert (earned(api), earned(api), earned(rita)) == (6, 6, 0)
    wallet = browser_of("olive").get("/wallet/").text
    assert wallet.count("A verified answer of yours helped someone new") == 2 and "rita" not in wallet


def test_an_answer_that_was_verified_in_a_run_earns_too(plans, api, rita):
    run = asked(api)
    edited(api, run, on(run, "plans/grand.md", "verify"))
    liked(rita)
    assert earned(api) == 3


@pytest.mark.parametrize(
    "use",
    [
        asked,
        lambda api: liked(api, learn=False),
        lambda api: liked(api, "What is the price of Solo?"),
        lambda api: undone(api, liked(api)),
        lambda api: edited(api, liked(api), DOWN),
        lambda api: edited(api, copied(api), DOWN),
        lambda api: edited(api, copied(api), {"op": "reject_fix"}),
        lambda api: signal(api, copied(api), kind="complaint", stage="answer"),
        lambda api: (liked(api), api.delete("/api/v1/feedback/")),
    ],
    ids=["served", "private", "another", "undone", "reversed", "disliked", "rejected", "complained of", "erased"],
)
def test_a_use_that_shows_no_help_earns_nothing(answer, api, rita, use):
    use(rita)
    assert earned(api) == 0


def test_the_authors_own_thanks_and_a_visitors_earn_nothing(answer, api, plans, client):
    plans.public = True
    plans.save()
    liked(api), copied(api)
    run = asked(api)
    assert client.post("/signals/", {"run": run["id"], "kind": "copy"}).status_code == 204
    assert earned(api) == 0


def test_an_answer_that_is_reworded_or_made_anew_earns_nothing_more(answer, api, rita, owner, plans):
    liked(rita)
    assert earned(api) == 3
    curating.revise(owner, answer, ["Which plan is for a bank?"])
    liked(rita, "Which plan is for a bank?")
    answer.refresh_from_db()
    assert Thanks.objects.exists() and earned(api) == 3
    answer.delete()
    curating.add(owner, plans, [QUESTION.upper()], "It is Grand.", [])
    liked(rita)
    assert Thanks.objects.exists() and earned(api) == 3


def test_a_retired_answer_earns_nothing(answer, api, rita):
    liked(rita)
    curating.set_retired(answer, True)
    assert earned(api) == 0


@pytest.mark.parametrize("fate", ["renewed by an owner", "switched off", "erased"])
def test_only_the_author_whom_the_reader_saw_can_be_paid(plans, api, owner, rita, api_as, member, fate):
    plans.memberships.create(user=(author := member("cleo")), role=Role.CONTRIBUTOR)
    fix, cleo = curating.add(author, plans, [QUESTION], "Grand does.", []), api_as(author)
    liked(rita)
    if fate == "erased":
        assert cleo.post("/api/v1/account/erasure/", {"username": "cleo"}).status_code == 204
    elif fate == "switched off":
        User.objects.filter(pk=author.pk).update(is_active=False)
    else:
        curating.revise(owner, fix)
    assert earned(api) == 0
    assert ledger.system_account("treasury").entries.filter(transfer__kind="answer").count() == ("owner" in fate)


def test_neither_more_answers_nor_more_accounts_pass_the_caps(plans, api, owner, rita, api_as, member, monkeypatch):
    monkeypatch.setattr(ledger, "PAIR_CAP", 4)
    monkeypatch.setattr(answer_rewards, "AUTHOR_CAP", 8)
    questions = [QUESTION, "When are invoices sent?", "Where is the office?"]
    for question in questions:
        curating.add(owner, plans, [question], "Ask sales.", [])
        liked(rita, question)
    assert earned(api) == 4
    others = [api_as(member(name, plans)) for name in ("sam", "tom", "uma")]
    for other in others:
        liked(other)
    assert earned(api) == 8
    monkeypatch.setattr(ledger, "PAIR_PERIOD", timedelta())
    liked(others[-1])
    assert earned(api) == 11
