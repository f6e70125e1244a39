import pytest
from playwright.sync_api import expect

from tests.feedback.fixes.conftest import HANDBOOK
from tests.feedback.fixes.driving import REWORDED, WIFI
from tests.search.conftest import add, make_collection  # noqa: F401
from whetstone.accounts.actions import create_link, ensure_user

TORTOISE = "Who feeds the tortoise?"


@pytest.fixture
def links(make_collection):  # noqa: F811
    """That sign in two readers."""
    notes = make_collection(HANDBOOK)
    readers = [notes.memberships.create(user=ensure_user(name)).user for name in ("rita", "sam")]
    return [create_link(user) for user in readers]


def ask(page, question):
    page.goto("/c/notes/")
    page.get_by_label("Question", exact=True).fill(question)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Bad answer")).to_be_visible()
    return page.locator("[data-region=answer]")


def signed_in(page, server, link):
    other = page.context.browser.new_page(base_url=server)
    other.set_default_timeout(120_000)
    other.goto(link)
    return other


def test_a_thumbs_down_is_settled_by_keyboard_and_reaches_a_third_member(links, worker, server, browse):
    with browse() as page:
        rita, keys = signed_in(page, server, links[0]), page.keyboard
        expect(ask(rita, WIFI)).to_contain_text("changed every Monday")
        rita.get_by_role("button", name="Bad answer").click()
        expect(rita.get_by_role("button", name="Bad answer")).to_have_attribute("aria-pressed", "true")
        ask(rita, TORTOISE)

        for _ in range(240):  # until the worker has filed both
            page.goto("/c/notes/")
            if page.get_by_role("link", name="2 questions in the inbox").count():
                break
            page.wait_for_timeout(500)
        page.get_by_role("link", name="2 questions in the inbox").press("Enter")
        wifi, tortoise = (page.get_by_role("article", name=question) for question in (WIFI, TORTOISE))
        expect(wifi).to_be_focused()
        expect(tortoise.get_by_role("button", name="Dismiss")).to_be_hidden()
        keys.press("j")
        expect(tortoise).to_be_focused()
        expect(tortoise.get_by_role("button", name="Dismiss")).to_be_visible()
        expect(wifi.get_by_role("button", name="Dismiss")).to_be_hidden()
        wifi.get_by_role("heading", name=WIFI).click()
        expect(wifi).to_be_focused()
        keys.press("x")
        expect(wifi).to_have_count(0)
        expect(tortoise).to_be_focused()
        page.wait_for_load_state()
        keys.press("z")
        expect(wifi).to_be_focused()
        page.wait_for_load_state()
        keys.press(wifi.locator("li", has_text="bluebird42").locator("kbd").inner_text())
        expect(tortoise).to_be_focused()
        page.wait_for_load_state()
        keys.press("w")
        keys.type("Kim does, at six.")
        keys.press("Control+Enter")
        expect(page.get_by_role("heading", name="Nothing needs you")).to_be_visible()

        answer = ask(signed_in(page, server, links[1]), REWORDED)
        expect(answer).to_contain_text("using the passphrase bluebird42")
        expect(answer).not_to_contain_text("Monday")
        rita.reload()
        rita.get_by_role("button", name="See the answer").click()
        expect(rita.locator("[data-region=answer]")).to_contain_text("Kim does, at six.")
