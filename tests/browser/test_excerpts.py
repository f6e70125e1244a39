from playwright.sync_api import expect

from search.models import Run
from tests.search import excerpts


def test_code_is_highlighted_and_its_button_copies_just_the_code(birds, owner, browse):
    run = Run(collection=birds, user=owner, question="When do I feed ducks?", limit=10, session="s", status="done")
    run.depth = "auto"
    run.record = excerpts.feeding(birds.documents.get().pk)
    run.save()
    with browse(permissions=["clipboard-read", "clipboard-write"], viewport={"width": 360, "height": 740}) as page:
        page.goto(f"/runs/{run.pk}/")
        colour = "node => getComputedStyle(node).color"
        assert page.locator(".code .k").first.evaluate(colour) != page.locator(".code code").evaluate(colour)
        page.get_by_role("button", name="Copy the code").click()
        expect(page.get_by_text("Copied")).to_be_visible()
        assert page.evaluate("navigator.clipboard.readText()") == excerpts.CODE
        page.locator(".code .cite").hover()
        expect(page.locator("#preview mark")).to_have_text(excerpts.CODE)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
