"""What the store's pages and manual promise, through erasures, moderation and refunds."""

import pytest
from django.utils import timezone

from feedback.models import PatternKey, Template
from feedback.store import moderation, settlement, starters
from search.models import Role, Run
from tests.feedback.driving import run_of, undone
from tests.feedback.store.conftest import SECOND, applied, on_run
from tests.feedback.store.shopping import balance, browser_of, check_the_books, page_of
from tests.feedback.store.test_offers import LIKE_ODD, by_hand, matched


@pytest.fixture
def boss(django_user_model):
    return django_user_model.objects.create_user("boss", is_staff=True)


def erase(api, name):
    reply = api.post("/api/v1/account/erasure/", {"username": name, "delete_shared": True})
    assert reply.status_code == 204, reply.content


def test_a_purchase_from_a_trial_is_refunded_after_undo_and_a_second_is_promised_no_refund(save, api, rita):
    here, browser = save(price=8), browser_of("rita")
    trial = browser.post(f"{page_of(here)}try/", {"question": SECOND, "collection": "notes"}, follow=True)
    assert "you are refunded overnight" in trial.text
    rita.post(f"{here}purchase/", {"price": 8})
    undone(rita, rita.post(on_run({"id": Run.objects.get(learn=False).pk}, here)).json())
    settlement.settle(timezone.now())
    assert (balance(rita), balance(api), rita.get(here).json()["measured"]["people"]) == (20, 20, 0)

    again = browser.get(on_run(run_of(rita, SECOND), here).removeprefix("/api/v1")).text
    assert "there is no second one" in again and "refunded overnight" not in again
    check_the_books()


def test_a_private_use_that_is_kept_pays_the_price_and_no_reward(save, api, rita):
    here = save(price=8)
    rita.post(f"{here}purchase/", {"price": 8})
    applied(rita, here, learn=False)
    settlement.settle(timezone.now())
    assert (balance(rita), balance(api), rita.get(here).json()["measured"]["people"]) == (12, 28, 0)


def test_a_new_review_appears_after_one_was_hidden_and_the_same_words_are_refused(save, api, rita, boss):
    applied(rita, here := save())
    rita.put(f"{here}reviews/", {"stars": 1, "text": "Rude words"})
    api.post(f"{here}reports/", {"reason": "rude", "review": api.get(f"{here}reviews/").json()["results"][0]["id"]})
    moderation.decide(boss, moderation.reports(boss).get().pk, upheld=True)
    assert "has hidden your review" in browser_of("rita").get(page_of(here)).text
    assert rita.put(f"{here}reviews/", {"stars": 2, "text": "RUDE words"}).status_code == 400
    assert api.get(f"{here}reviews/").json()["results"] == []
    assert rita.put(f"{here}reviews/", {"stars": 2, "text": "Too slow"}).status_code == 200
    assert [each["text"] for each in api.get(f"{here}reviews/").json()["results"]] == ["Too slow"]
    assert rita.put(f"{here}reviews/", {"stars": 2, "text": "Rude  words"}).status_code == 400
    assert rita.delete(f"{here}reviews/").status_code < 300
    assert rita.put(f"{here}reviews/", {"stars": 2, "text": "Rude words"}).status_code == 400


def test_an_authors_erasure_keeps_installs_working_or_refunds_them_and_says_so(save, api, rita, api_as, member, plans):
    paid, free = save(price=5), save()
    bea, fred, heir = api_as(member("bea", plans)), api_as(member("fred", plans)), member("heir")
    plans.memberships.create(user=heir, role=Role.OWNER)
    rita.post(f"{paid}purchase/", {"price": 5})
    rita.put(f"{paid}installation/", {"automatic": True})
    settlement.settle(timezone.now() + 2 * settlement.ESCROW_TIMEOUT)
    bea.post(f"{paid}purchase/", {"price": 5})
    fred.put(f"{free}installation/", {})
    erase(api, "olive")

    for person, automatic in ((rita, True), (fred, False)):
        (copy,) = person.get("/api/v1/templates/?only=installed").json()["results"]
        assert (copy["title"], copy["automatic"], copy["credit"]) == ("Prices", automatic, "")
        told = person.get("/api/v1/templates/removals/").json()
        assert told == [{"title": "Prices", "copy": copy["id"], "refunded": False}]
    asked = run_of(rita, SECOND, depth="fast")
    assert "900 euros" in Run.objects.get(parent=asked["id"]).record.answer
    assert balance(bea) == 20 and Template.objects.filter(starter=None).count() == 2

    browser, run = browser_of("bea"), run_of(bea, "Who suits banks?")
    for path in ("/store/", f"/runs/{run['id']}/templates/"):
        assert "you have been refunded" in browser.get(path).text
    assert browser.post("/store/removals/", {"run": run["id"]}).url == f"/runs/{run['id']}/"
    assert "you have been refunded" not in browser.get("/store/").text
    check_the_books()


def test_someone_who_left_a_collection_is_not_told_its_templates_title(save, api, rita, plans):
    here = save(visibility="collection", price=5)
    rita.post(f"{here}purchase/", {"price": 5})
    browser = browser_of("rita")
    assert "Prices" in browser.get("/wallet/").text
    plans.memberships.filter(user__username="rita").delete()
    api.put(here, api.get(f"{here}export/").json() | {"title": "Merger"})
    assert api.put(f"{here}publication/", {"visibility": "collection", "price": 5, "version": 2}).status_code == 200
    assert "Merger" not in browser.get("/wallet/").text
    erase(api, "olive")
    assert rita.get("/api/v1/templates/removals/").json() == [{"title": "", "copy": None, "refunded": True}]
    assert "a template that you had" in browser.get("/store/").text


def test_a_copy_keeps_its_holders_wordings_and_no_others(save, api, rita, api_as, member, plans):
    here = save()
    plans.memberships.create(user=member("heir"), role=Role.OWNER)
    rita.put(f"{here}installation/", {})
    child = by_hand(rita, here)
    by_hand(api_as(member("sam", plans)), here, "Solo or Grand for misers?")
    erase(api, "olive")
    later = run_of(rita, LIKE_ODD, depth="fast")
    assert matched("rita", later) and PatternKey.objects.wordings().count() == 1
    undone(rita, child)
    assert not matched("rita", later)


def test_reports_outlive_their_reporters(save, rita, api_as, member, boss):
    here = save()
    for name, person in (("rita", rita), ("sam", api_as(member("sam")))):
        person.post(f"{here}reports/", {"reason": "spam"})
        erase(person, name)
    reports = api_as(boss).get("/api/v1/store/reports/").json()["results"]
    assert [(each["user"], each["reason"]) for each in reports] == [(None, "spam")] * 2
    assert "An erased account" in browser_of("boss").get("/store/moderation/").text


def test_the_store_lists_the_starters_of_its_own_language(owner, api):
    starters.install()
    browser = browser_of("olive")

    def listed(query="", language="en"):
        text = browser.get(f"/store/{query}", headers={"Accept-Language": language}).text
        return "Pros and cons" in text, "优缺点</a>" in text

    assert (listed(), listed(language="zh-Hans"), listed("?q=利弊")) == ((True, False), (False, True), (False, True))
    api.put(f"/api/v1/templates/{Template.objects.get(starter='pros-and-cons-zh').pk}/installation/", {})
    assert listed("?only=installed") == (False, True)
