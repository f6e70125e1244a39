from playwright.sync_api import expect

from feedback.models import Event
from tests.agents.conftest import add, api, api_as, make_collection, towns  # noqa: F401
from tests.agents.driving import TOWNS, about, earn, prefer, read, review
from tests.feedback.driving import run_of


def test_a_suggestion_is_accepted_and_the_profile_is_corrected(towns, api, browse):  # noqa: F811
    runs = [run_of(api, about(town), style={"length": "short"}) for town in ("Gorey", "Hovden")]
    earn(api, "evidence")
    for run, town in zip(runs, ("Gorey", "Hovden"), strict=True):
        read(api, run, f"register/{town}", 200)
    prefer(api, TOWNS[:4])
    review()
    with browse() as page:
        page.goto(f"/runs/{runs[0]['id']}/")
        expect(page.locator(".advice")).to_contain_text("Answer from “Register of Gorey”")
        expect(page.locator(".advice ins")).to_contain_text("717")
        page.get_by_role("button", name="Accept").click()
        expect(page.locator("#turn .prose")).to_contain_text("717")
        page.locator("a.source").first.click()
        expect(page.locator("#reader #quote")).to_be_visible()
        with page.expect_request_finished(lambda request: request.url.endswith("/signals/")):
            page.keyboard.press("Escape")

        page.goto(f"/runs/{runs[1]['id']}/debug/")
        passage = page.locator(".passage", has_text="Register of Hovden")
        passage.locator("summary").click()
        expect(passage.locator(".grades .suggested", has_text="Relevant")).to_be_visible()
        suggestion = page.locator("#evidence .advice", has_text="Register of Hovden")
        suggestion.get_by_role("button", name="No thanks").click()
        expect(suggestion).to_have_count(0)

        page.get_by_role("link", name="My agent").click()
        belief = page.locator(".beliefs > li", has_text="You avoid “gossip”.")
        belief.get_by_text("Why?").click()
        expect(belief.get_by_role("link", name=about("Aldby"))).to_be_visible()
        belief.get_by_role("button", name="Wrong").click()
        expect(belief).to_contain_text("You said that this is wrong")
        with page.expect_download() as download:
            page.get_by_role("link", name="Export the profile").click()
        assert '"state": "denied"' in download.value.path().read_text()
    assert Event.objects.filter(kind="dwell").count() == 3
