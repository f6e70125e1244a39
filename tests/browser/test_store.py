from datetime import timedelta

import pytest
from django.db.models import F
from playwright.sync_api import expect

from tests.feedback.store.conftest import PLANS
from tests.search.conftest import add, make_collection  # noqa: F401
from whetstone.accounts.actions import create_link, ensure_user


@pytest.fixture
def plans(make_collection):  # noqa: F811
    """Asked in the firm's own words, the plain search finds the sales talk and not the price."""
    talk = [
        {"source": f"talk/{at}.md", "title": "", "text": f"What we charge for Grand is {words}."}
        for at, words in enumerate(("fair", "often asked", "reviewed each spring"))
    ]
    return make_collection([*PLANS, *talk], public=True)


def ask(page, question):
    page.goto("/c/notes/")
    page.get_by_label("Question", exact=True).fill(question)
    page.keyboard.press("Enter")
    expect(page.locator("#turn .afterword")).to_be_visible()


def test_one_user_publishes_a_fix_and_is_paid_when_it_helps_another(plans, browse, worker, owner):
    from celery import current_app

    from feedback.models import Exposure, Purchase, Use

    rita = create_link(ensure_user("rita"))
    with browse() as page:
        ask(page, "Which costs less, going by what we charge for Basic?")
        page.goto(page.url + "debug/")
        page.get_by_label("Search 1").fill("Basic price")
        page.keyboard.press("Enter")
        expect(page.locator("#toast")).not_to_be_empty()
        page.locator("#more-corrections summary").click()
        page.get_by_role("link", name="Save as template").click()
        expect(page.get_by_label("Searches")).to_have_value("{A} price")
        page.get_by_label("Title").fill("What we charge")
        page.get_by_label("Questions that it fits").fill("what do we charge for {A}")
        page.get_by_role("button", name="Save").click()
        page.get_by_role("link", name="Publish").click()
        expect(page.locator("#revealed")).to_contain_text("{A} price")
        expect(page.locator("#revealed")).not_to_contain_text("Basic")
        page.get_by_label("Who can see it").select_option("everyone")
        page.get_by_label("Price in credits").fill("5")
        page.get_by_role("button", name="Publish").click()
        expect(page.get_by_text("Published.")).to_be_visible()

        page.context.clear_cookies()
        page.goto(rita)
        ask(page, "What do we charge for Grand?")
        expect(page.locator("[data-region=answer] .prose", has_text="900 euros")).to_have_count(0)
        expect(page.locator(".offer .beforehand")).to_contain_text("After")
        page.get_by_role("button", name="Buy for 5 credits and apply").click()
        expect(page.locator("#turn .prose")).to_contain_text("900 euros")
        expect(page.get_by_text("Template applied:")).to_be_visible()

    for model in (Exposure, Purchase, Use):  # a night passes
        model.objects.update(created=F("created") - timedelta(days=2))
    current_app.send_task("feedback.tasks.settle")
    with browse() as page:
        for _ in range(200):
            page.goto("/wallet/")
            if page.get_by_text("gave someone a better answer").count():
                break
            page.wait_for_timeout(300)
        expect(page.locator(".balance")).to_have_text("31 credits")
        expect(page.get_by_text("Someone bought “What we charge”")).to_be_visible()
