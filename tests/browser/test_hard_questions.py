import pytest
from playwright.sync_api import expect

from tests.search.conftest import add, make_collection  # noqa: F401
from tests.search.pipeline.multihop.firm import BORN, FIRM, REFUND


@pytest.fixture
def firm(make_collection):  # noqa: F811
    return make_collection(FIRM)


def test_a_step_is_corrected_and_a_conflict_is_settled(firm, browse):
    with browse() as page:
        page.get_by_label("Question", exact=True).fill(BORN)
        page.keyboard.press("Enter")
        expect(page.locator("#turn .prose")).to_contain_text("born in Lisbon")
        expect(page.locator(".chain .finding").first).to_contain_text("Maria Chen")
        page.goto(page.url + "debug/")
        page.locator("#more-q1 summary").click()
        page.locator("#answer-q1").fill("Priya Nair")
        page.keyboard.press("Enter")
        expect(page.locator("#answer .sentences")).to_contain_text("born in Kochi")

        page.goto("/c/notes/")
        page.get_by_label("Question", exact=True).fill(REFUND)
        page.keyboard.press("Enter")
        newer = page.locator(".conflict li", has_text="14 days")
        expect(newer).to_contain_text("2025")
        newer.get_by_role("button").click()
        expect(page.locator(".conflict")).to_have_count(0)
        expect(page.locator("#turn .prose")).to_have_text(
            "Terms of sale A refund must be asked for within 14 days by customers.\u20601"
        )
