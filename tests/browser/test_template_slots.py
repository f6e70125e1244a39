from playwright.sync_api import expect

from tests.browser.test_store import add, ask, make_collection, plans  # noqa: F401

STEPS = [{"op": "rewrite_subquery", "subquery": "q1", "text": "{A} price"}]


def test_a_template_is_offered_for_other_words_and_its_slot_is_changed(plans, browse, owner):  # noqa: F811
    from feedback.schemas.template_spec import checked
    from feedback.store import authoring

    authoring.create(owner, checked({"title": "Prices", "patterns": ["What do we charge for {A}?"], "steps": STEPS}))
    with browse() as page:
        ask(page, "what are we charging for Grand")
        expect(page.locator(".offer .chip")).to_have_text("A: Grand", timeout=60_000)
        page.get_by_role("link", name="Use a template").click()
        page.get_by_role("link", name="Prices").click()
        page.get_by_label("A", exact=True).fill("Solo")
        page.keyboard.press("Enter")
        expect(page.locator(".beforehand")).to_contain_text("4 euros")
        page.get_by_role("button", name="Apply").click()
        expect(page.locator("#turn .prose")).to_contain_text("4 euros")
