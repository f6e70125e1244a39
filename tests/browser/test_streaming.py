import threading

from playwright.sync_api import expect

from search.inference.chat.server import Server
from search.runs import language_model
from tests.search.inference.chat.scripted import Reply, ScriptedServer

NOTE_CLOSING = """() => {
    const { close } = EventSource.prototype;
    EventSource.prototype.close = function () { close.call(this); document.body.dataset.closed = "yes"; };
}"""


def test_an_answer_streams_and_survives_a_reload(birds, browse):
    go_on = threading.Semaphore(0)

    class Paused(Reply):
        def chunks(self):
            yield "Ducks eat **grass** and small snails [1]. They also **live on the"
            go_on.acquire(timeout=300)
            yield " quiet"
            go_on.acquire(timeout=300)
            yield " ponds** [1]."

    with ScriptedServer(Paused()) as scripted:
        language_model.connect(Server("test-model", scripted.url))
        with browse() as page:
            page.get_by_text("Options").click()
            page.get_by_label("Quick").check()  # so that the model is not asked for a plan
            page.get_by_label("Question", exact=True).fill("What do ducks eat?")
            page.keyboard.press("Enter")
            expect(page.locator(".prose .cite")).to_have_count(1)
            expect(page.locator(".sources .source")).to_contain_text("Ducks")
            page.reload()
            expect(page.locator(".prose strong")).to_have_text("grass")
            page.evaluate(NOTE_CLOSING)
            go_on.release()
            expect(page.locator(".draft")).to_contain_text("They also live")
            go_on.release()
            expect(page.locator(".prose")).to_contain_text("quiet ponds")
            expect(page.get_by_text("Written by test-model")).to_be_visible()
            expect(page.locator("body")).to_have_attribute("data-closed", "yes")
            expect(page.locator(".follow-up .chip")).to_have_text("Quick")
        assert len(scripted.requests) == 1
