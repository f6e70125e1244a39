from playwright.sync_api import expect

from tests.browser.test_store import ask
from tests.feedback.store.conftest import PLANS
from tests.search.conftest import add, make_collection  # noqa: F401


def correct(page, plan):
    ask(page, f"What do we charge for {plan}?")
    page.goto(page.url + "debug/")
    page.get_by_label("Search 1").fill(f"{plan} price")
    page.keyboard.press("Enter")
    expect(page.locator("#corrections .made")).to_contain_text(f"{plan} price")


def test_the_agent_asks_after_the_second_correction_and_one_click_saves(make_collection, browse):  # noqa: F811
    make_collection(PLANS)
    with browse() as page:
        correct(page, "Basic")
        correct(page, "Grand")
        expect(page.locator("#drafted-template")).to_contain_text("Search for: {A} price")
        page.goto(page.url.partition("debug/")[0])
        page.get_by_role("button", name="Save the template").click()
        expect(page.get_by_role("heading", name="What do we charge for …?")).to_be_visible()
