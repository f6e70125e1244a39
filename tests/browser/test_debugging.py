import pytest
from playwright.sync_api import expect

from feedback.models import Event
from tests.agents.conftest import add, api, api_as, make_collection, towns  # noqa: F401
from tests.agents.driving import about
from tests.feedback.driving import run_of

PAPERS = [
    {"source": "old", "title": "Old handbook", "text": "The Oslo office employs 40 people."},
    {"source": "new", "title": "Staff report", "text": "After the merger, the headcount in Oslo rose to 55."},
    {"source": "leave", "title": "Holiday policy", "text": "Staff get 27 days of paid holiday each year."},
]


@pytest.fixture
def papers(make_collection):  # noqa: F811
    return make_collection(PAPERS)


def settled(page, corrections):
    expect(page.locator(".made > li")).to_have_count(corrections)
    expect(page.locator("#turn")).not_to_have_attribute("aria-busy", "true")


def test_a_wrong_answer_is_put_right_through_each_stage(papers, browse):
    with browse(viewport={"width": 1400, "height": 1200}) as page:
        keys, answer = page.keyboard, page.locator("#answer .sentences")
        page.get_by_label("Question", exact=True).fill("How many staff do we get each year?")
        keys.press("Enter")
        expect(page.locator("#turn .prose")).to_contain_text("27 days")
        page.get_by_role("button", name="Bad answer").click()
        page.get_by_role("button", name="It misunderstood me").click()
        expect(page.locator("#plan:target")).to_be_visible()
        expect(page.locator("#complaint")).to_have_count(0)

        page.get_by_label("Search 1").fill("How many people does the Oslo office employ?")
        keys.press("Enter")
        expect(answer).to_contain_text("40 people")
        settled(page, 1)

        keys.press("Escape")
        keys.press("m")
        page.get_by_label("Words that the missing passage has").fill("merger")
        keys.press("Enter")
        page.locator("#traces li", has_text="Staff report").get_by_role("button", name="Pin").click()
        expect(answer).to_contain_text("rose to 55")
        settled(page, 2)
        keys.type("jjx")  # the second passage, excluded
        expect(answer).not_to_contain_text("40 people")
        settled(page, 3)

        page.get_by_text("Rewrite or flag sentences").click()
        answer.locator("summary", has_text="Rewrite").first.click()
        answer.get_by_label("Your wording").first.fill("Oslo has 55 people.")
        keys.press("Enter")
        expect(answer.locator(".own")).to_have_text("Oslo has 55 people.")
        settled(page, 4)

        page.locator(".passage", has_text="Holiday policy").locator(".grip").drag_to(page.locator("#filters"))
        expect(page.locator(".passage").first).to_contain_text("Holiday policy")
        expect(page.locator("#turn")).not_to_have_attribute("aria-busy", "true")
        keys.press("z")
        expect(page.locator(".passage").first).to_contain_text("Staff report")
        settled(page, 4)

        page.get_by_text("Length, format and language").click()
        expect(page.get_by_label("Instruction")).to_be_disabled()
        page.get_by_role("radio", name="Short").check()
        page.locator("#apply-style").click()
        settled(page, 5)
        page.reload()
        page.get_by_role("switch", name="Debug").click()
        expect(page.locator("#turn .prose")).to_contain_text("Oslo has 55 people. User's wording")
        page.get_by_role("button", name="Remove: Short").click()
        expect(page.locator(".follow-up .chip")).to_have_count(0)
        with page.expect_response("**/signals/"):
            page.locator(".sources .source").first.click()

        page.set_viewport_size({"width": 360, "height": 700})
        for path in (page.url + "debug/", page.url + "compare/", "/feedback/", "/c/notes/insights/"):
            page.goto(path)
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
    assert {"complaint", "undo", "open_citation"} <= set(Event.objects.values_list("kind", flat=True))


def test_more_keeps_the_rest_one_key_away_and_stays_open_through_an_edit(towns, api, browse):  # noqa: F811
    run = run_of(api, about("Aldby"))
    with browse(viewport={"width": 1400, "height": 1000}) as page:
        page.goto(f"/runs/{run['id']}/debug/")
        controls, keys = ":is(a, button, summary, input, textarea, select):visible", page.keyboard
        assert page.locator(".passage").count() == 10 and page.locator(f".passage {controls}").count() == 20
        assert page.locator(f"main {controls}").count() <= 36

        page.get_by_label("Add a search").fill("census")
        passage = page.locator(f"#passage-{run['evidence'][1]['passage']}")
        passage.get_by_role("button", name="Pin").focus()
        for key in ("Tab", "Enter", "Tab", "Tab", "Tab", "Enter"):
            keys.press(key)
        settled(page, 1)
        expect(passage.get_by_role("button", name="Partly", pressed=True)).to_be_focused()
        expect(page.get_by_label("Add a search")).to_have_value("census")
        expect(page.get_by_role("button", name="Add", exact=True)).to_be_visible()
        keys.press("w")
        expect(passage.locator(".verdicts")).to_be_hidden()
        expect(passage.locator("summary")).to_be_focused()
        expect(passage.locator(".chip", has_text="Partly")).to_be_visible()


def test_a_toast_leaves_a_phones_tabs_clear(papers, api, browse):  # noqa: F811
    run = run_of(api)
    with browse(viewport={"width": 360, "height": 700}, has_touch=True) as page:
        page.goto(f"/runs/{run['id']}/debug/")
        page.get_by_role("link", name="Evidence").tap()
        page.get_by_role("button", name="Pin").first.tap()
        toast, tabs = (page.locator(each).bounding_box() for each in ("#toast:not(:empty)", ".debugger > .tabs"))
        assert tabs["y"] + tabs["height"] < toast["y"] <= 700 - toast["height"]
