from playwright.sync_api import expect

WIDTH = 340


def test_an_owner_adds_a_term_on_a_phone_and_a_search_uses_it(birds, browse):
    with browse(viewport={"width": WIDTH, "height": 700}) as page:
        page.goto("/c/birds/glossary/")
        for term, meaning in (("quackers", "ducks"), ("x" * 60, "y" * 120)):
            page.get_by_label("Term", exact=True).fill(term)
            page.get_by_label("Stands for").fill(meaning)
            page.get_by_role("button", name="Add", exact=True).click()
            expect(page.locator(".definition").last).to_contain_text(term)
        assert page.evaluate("document.documentElement.scrollWidth") <= WIDTH
        page.get_by_label("Find a term").fill("duck")
        expect(page.locator(".definition")).to_have_text(["quackers = ducks"])
        page.get_by_role("main").get_by_role("link", name="Search", exact=True).click()
        page.get_by_label("Question", exact=True).fill("What do quackers eat?")
        page.keyboard.press("Enter")
        expect(page.get_by_text("Searched with the glossary: quackers = ducks.")).to_be_visible()
