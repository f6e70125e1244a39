import pytest
from django.core.files.base import ContentFile
from playwright.sync_api import expect

from feedback.models import Fix
from search.ingest import actions, intake, worker
from tests.feedback.fixes.driving import WIFI
from tests.search.conftest import add, make_collection  # noqa: F401

NOTES = [
    {"source": "rotation", "title": "Rotation", "text": "The guest wifi password is changed every Monday."},
    {"source": "visitors", "title": "Visitors", "text": "Visitors join Lobby using the passphrase bluebird42."},
]
GUIDE = (
    "# Guest wifi\n\nGuests 🦆 get wifi.  Ask at\nthe desk. It is free.\n\n# Lockers\n\nKim has the keys. Return them."
)
SELECT = """([from, to]) => {
  const nodes = document.createTreeWalker(document.querySelector("#reader .text"), NodeFilter.SHOW_TEXT), all = [];
  while (nodes.nextNode()) all.push(nodes.currentNode);
  const [first, last] = [from, to].map((words) => all.find((node) => node.data.includes(words)));
  getSelection().setBaseAndExtent(first, first.data.indexOf(from), last, last.data.indexOf(to) + to.length);
}"""


@pytest.fixture
def notes(make_collection):  # noqa: F811
    collection = make_collection(NOTES)
    actions.submit(collection, [intake.from_file(ContentFile(GUIDE.encode(), "guide.md"))])
    worker.drain(collection.pk, 600)
    return collection


def ask(page, question=WIFI):
    page.goto("/c/notes/")
    page.get_by_label("Question", exact=True).fill(question)
    page.keyboard.press("Enter")
    expect(page.locator("#write")).to_be_visible()


def test_a_thumbs_down_leads_to_both_ways_of_giving_the_answer(notes, browse):
    with browse() as page:
        answer = page.locator(".standing")
        ask(page)
        page.get_by_role("button", name="Bad answer").click()
        page.get_by_role("link", name="Choose the source").click()
        page.locator("#sources li", has_text="bluebird42").get_by_role("button", name="This is the answer").click()
        expect(answer).to_contain_text("Verified answer")
        expect(answer).to_contain_text("bluebird42")
        page.get_by_role("button", name="Undo").click()
        expect(answer).to_have_count(0)

        page.get_by_role("link", name="Write the answer").click()
        expect(page.get_by_label("Answer", exact=True)).to_be_focused()
        page.keyboard.type("Use **bluebird42**.")
        page.get_by_role("checkbox", name="Visitors").check()
        page.get_by_role("button", name="Save the answer").click()
        expect(page.locator(".receipt")).to_contain_text("Saved for everyone")

        ask(page)
        expect(answer.locator("strong")).to_have_text("bluebird42")
        address = page.url
        page.get_by_role("button", name="Not what I asked").click()
        expect(answer).to_have_count(0)
        page.goto(f"{address}#write")
        expect(page.get_by_label("Answer", exact=True)).to_be_focused()
        expect(page.get_by_label("Answer", exact=True)).to_have_value("Use **bluebird42**.")
        expect(page.get_by_role("checkbox", name="Visitors")).to_be_checked()
    assert Fix.objects.get().text == "Use **bluebird42**."


def test_words_are_selected_by_touch_and_by_keyboard(notes, browse):
    with browse(viewport={"width": 360, "height": 740}, has_touch=True) as page:
        answer, chosen, keys = page.locator(".standing .prose"), page.locator("#selection-words"), page.keyboard

        def open_guide():
            page.goto(page.url.partition("#")[0] + "#sources")
            page.locator("#sources .source", has_text="Guests").click()
            expect(chosen).to_contain_text("Guests")

        ask(page)
        open_guide()
        page.evaluate(SELECT, [".", "."])
        expect(chosen).to_have_text(".")
        page.locator("#selection button").tap()
        expect(page.locator("#selection-error")).to_have_text("Select the words of the answer first.")
        page.evaluate(SELECT, ["It is", "the keys"])
        expect(chosen).to_have_text("It is free. Lockers Kim has the keys")
        page.evaluate("getSelection().removeAllRanges()")  # as a tap does on a phone
        page.locator("#selection button").tap()
        expect(answer.locator(".verbatim")).to_have_text(["It is free.", "Lockers", "Kim has the keys"])
        assert page.evaluate("document.documentElement.scrollWidth") <= 360

        open_guide()
        page.locator("#reader .text").focus()
        for key in ("ArrowRight", "ArrowRight", "ArrowRight", "Shift+ArrowRight"):
            keys.press(key)
        expect(chosen).to_have_text("Ask at the desk. It is free.")
        keys.press("Enter")
        expect(answer.locator(".verbatim")).to_have_text(["Ask at the desk.", "It is free."])
