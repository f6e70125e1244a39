from playwright.sync_api import expect

from search.collections import actions as collections
from search.ingest import actions, intake
from search.ingest.worker import drain


def test_all_are_asked_until_one_is_unticked(birds, owner, browse):
    fish = collections.create(owner, "fish", name="Fish")
    actions.submit(fish, [intake.from_record({"source": "pike", "text": "Pike hunt perch among the reeds."}, "test")])
    drain(fish.pk, 600)
    with browse(viewport={"width": 340, "height": 700}) as page:
        page.get_by_label("Question", exact=True).fill("What do pike hunt?")
        page.keyboard.press("Enter")
        expect(page.locator(".prose")).to_contain_text("perch")
        expect(page.locator(".sources .home").first).to_have_text("Fish")
        assert page.evaluate("document.documentElement.scrollWidth") <= 340

        page.goto("/")
        page.locator("#ticks summary").click()
        page.get_by_role("checkbox", name="Fish").uncheck()
        expect(page.locator("[data-ticked]")).to_have_text("1")
        page.get_by_label("Question", exact=True).fill("What do pike hunt?")
        page.keyboard.press("Enter")
        expect(page.locator("#audience")).to_contain_text("Birds")
        expect(page.locator("main")).not_to_contain_text("perch")
